-- Newest first. With no words, every release in the states matches.
SELECT to_jsonb(releases) - 'words' - 'found_words' AS entry
  FROM releases
 WHERE state = ANY(%(states)s) AND (%(query)s::tsquery IS NULL OR words || found_words @@ %(query)s::tsquery)
 ORDER BY first DESC, id DESC
 LIMIT %(limit)s OFFSET %(offset)s;
