SELECT to_jsonb(releases) - 'words' - 'found_words' AS entry FROM releases WHERE id = ANY(%(ids)b::bigint[]);
