-- The largest outline of each release.
SELECT release, outline
  FROM unnest(%(ids)b::bigint[]) AS wanted (release),
       LATERAL (SELECT outline FROM pieces WHERE release = wanted.release ORDER BY length(outline) DESC LIMIT 1) AS piece;
