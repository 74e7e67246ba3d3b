-- Take some leads. For each mark that a release has, give the releases and the entries. Needs the shelf's lock.
WITH taken AS (DELETE FROM feed_leads WHERE ctid = ANY(ARRAY(SELECT ctid FROM feed_leads LIMIT 4)) RETURNING marks),
met AS MATERIALIZED (
    SELECT mark,
           (SELECT jsonb_agg(found)
              FROM (SELECT id, title, poster, name, named_by FROM releases
                     WHERE hashtext(lower(title)) = mark AND rule = '' LIMIT %(limit)s) AS found) AS releases
      FROM (SELECT DISTINCT unnest(marks) AS mark FROM taken) AS marks)
SELECT releases,
       (SELECT coalesce(jsonb_agg(found), '[]')
          FROM (SELECT DISTINCT title, file_name FROM feed_entries
                 WHERE mark IN (md5_mark, sha1_mark, stem_mark) LIMIT %(limit)s) AS found) AS entries
  FROM met WHERE releases IS NOT NULL;
