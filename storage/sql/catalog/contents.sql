-- Releases with their pieces, in one statement so that a batch cannot come between them.
SELECT ((to_jsonb(releases) - 'words' - 'found_words') || coalesce(to_jsonb(label), '{}'))::text AS entry,
       outlines, contents
  FROM releases
 CROSS JOIN LATERAL (SELECT array_agg(outline) AS outlines, array_agg(pieces.segments) AS contents
                       FROM pieces WHERE release = releases.id) AS pieces
  LEFT JOIN LATERAL (SELECT category, quality, season, episode, year, announced
                       FROM listings WHERE release = releases.id OFFSET 0) AS label ON true
 WHERE id = ANY(%(ids)b::bigint[]);
