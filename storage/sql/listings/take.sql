-- Take releases off the queue, and drop the listings of those that are gone. The others come as a JSON array of
-- `Unlabelled`, oldest first, which keeps the listings of an era close together.
WITH queued AS (
    DELETE FROM unlabelled WHERE ctid = ANY(ARRAY(SELECT ctid FROM unlabelled LIMIT %(limit)s)) RETURNING *),
taken AS (
    SELECT queued.*, held.*
      FROM (SELECT release, bool_or(by_tail) AS by_tail FROM queued GROUP BY release) AS queued
      LEFT JOIN LATERAL (SELECT state, title, readable, name, named_by, poster, groups, password, first, last, size,
                                findings - 'nfo' - 'description' - 'more_names' AS findings,
                                concat(words, ' ', found_words) AS words
                           FROM releases WHERE id = release OFFSET 0) AS held ON true),
gone AS (DELETE FROM listings WHERE release = ANY(ARRAY(SELECT release FROM taken WHERE state IS NULL)))
SELECT coalesce(json_agg(json_build_array(
           release, by_tail, state, title, readable, name, named_by, poster, groups, password <> '', first, last, size,
           findings, words,
           (SELECT json_build_array(announced, name_key, awaited) FROM listings WHERE release = taken.release))
           ORDER BY first), '[]')::text AS releases
  FROM taken WHERE state IS NOT NULL;
