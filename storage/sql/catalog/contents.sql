-- Releases with their pieces, in one statement so that a batch cannot come between them.
SELECT to_jsonb(releases) - 'words' - 'found_words' AS entry, outlines, contents
  FROM releases,
       LATERAL (SELECT array_agg(outline) AS outlines, array_agg(pieces.segments) AS contents
                  FROM pieces WHERE release = releases.id) AS pieces
 WHERE id = ANY(%(ids)b::bigint[]);
