-- Take some leads. For each mark that a release has, give the releases and the entries. Needs the shelf's lock.
-- A release comes with the titles that it may be posted under a hash of, whichever mark has led to it.
WITH taken AS (DELETE FROM feed_leads WHERE ctid = ANY(ARRAY(SELECT ctid FROM feed_leads LIMIT 4)) RETURNING marks),
met AS MATERIALIZED (
    SELECT mark,
           (SELECT jsonb_agg(found)
              FROM (SELECT id, title, poster, name, named_by, tsvector_to_array(words) AS words,
                           ARRAY(SELECT hinted.title
                                   FROM unnest(hashtext(lower(title)) || hash_marks(title, words)) AS own,
                                        LATERAL (SELECT DISTINCT title FROM feed_entries
                                                  WHERE own IN (md5_mark, sha1_mark)) AS hinted) AS hints
                      FROM (SELECT * FROM releases
                             WHERE hashtext(lower(title)) = mark OR hash_marks(title, words) @> ARRAY[mark]
                            OFFSET 0) AS releases
                     WHERE rule = '' LIMIT %(limit)s) AS found) AS releases
      FROM (SELECT DISTINCT unnest(marks) AS mark FROM taken) AS marks)
SELECT releases,
       (SELECT coalesce(jsonb_agg(found), '[]')
          FROM (SELECT DISTINCT title, file_name FROM feed_entries
                 WHERE stem_mark = mark LIMIT %(limit)s) AS found) AS entries
  FROM met WHERE releases IS NOT NULL;
