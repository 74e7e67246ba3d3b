-- Those that clients may have seen come first, and among them the oldest.
SELECT to_jsonb(releases) - 'words' - 'found_words' AS entry
  FROM releases WHERE id = ANY(%(ids)b::bigint[])
 ORDER BY state <> 'listed', indexed_at, id;
