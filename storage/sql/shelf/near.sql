-- The releases that have one of the links, and articles within its span of time.
SELECT DISTINCT found.id
  FROM unnest(%(keys)s::bigint[], %(firsts)s::bigint[], %(lasts)s::bigint[]) AS wanted (key, first, last),
       LATERAL (SELECT releases.id
                  FROM links JOIN releases ON releases.id = links.release
                 WHERE links.key = wanted.key
                   AND links.day BETWEEN (wanted.first / 86400)::integer AND (wanted.last / 86400)::integer
                   AND releases.last >= wanted.first AND releases.first <= wanted.last
                OFFSET 0) AS found;  -- OFFSET keeps this an index lookup for each key.
