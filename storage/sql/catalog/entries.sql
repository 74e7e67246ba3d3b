-- In the order of the ids.
SELECT ((to_jsonb(held) - 'words' - 'found_words') || coalesce(to_jsonb(label), '{}'))::text AS entry
  FROM unnest(%(ids)b::bigint[]) WITH ORDINALITY AS wanted (id, place)
 CROSS JOIN LATERAL (SELECT * FROM releases WHERE id = wanted.id OFFSET 0) AS held
  LEFT JOIN LATERAL (SELECT category, quality, season, episode, year, announced
                       FROM listings WHERE release = wanted.id OFFSET 0) AS label ON true
 ORDER BY place;
