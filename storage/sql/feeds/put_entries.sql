-- Write the entries that are new or changed, leave leads to them, and count each feed's outcomes.
-- No feed may offer one key twice. A duplicate is another feed's entry, or an earlier version of a stored one.
WITH judged AS MATERIALIZED (
    SELECT offered.*,
           CASE WHEN stored.digest = offered.digest THEN 'unchanged'
                WHEN stored.time > offered.time AND offered.archived THEN 'duplicate'
                WHEN stored.digest IS NOT NULL THEN 'updated'
                WHEN row_number() OVER (PARTITION BY offered.digest) > 1
                  OR (SELECT true FROM feed_entries WHERE digest = offered.digest LIMIT 1) THEN 'duplicate'
                ELSE 'inserted'
           END AS outcome
      FROM json_to_recordset(%(entries)s::json)
        AS offered (feed bigint, key bigint, digest bigint, time bigint, archived boolean, md5 text, sha1 text,
                    stem text, title text, file_name text, words text)
      LEFT JOIN LATERAL (SELECT digest, time FROM feed_entries WHERE (feed, key) = (offered.feed, offered.key) LIMIT 1)
        AS stored ON true),
written AS (
    INSERT INTO feed_entries
    SELECT feed, key, digest, time, hashtext(md5), hashtext(sha1), hashtext(lower(nullif(stem, ''))),
           title, file_name, words::tsvector
      FROM judged WHERE outcome IN ('inserted', 'updated')
        ON CONFLICT (feed, key) DO UPDATE
       SET (digest, time, md5_mark, sha1_mark, stem_mark, title, file_name, words)
         = (excluded.digest, excluded.time, excluded.md5_mark, excluded.sha1_mark, excluded.stem_mark,
            excluded.title, excluded.file_name, excluded.words)
    RETURNING md5_mark, sha1_mark, stem_mark),
leads AS (
    INSERT INTO feed_leads
    SELECT array_agg(md5_mark) || array_agg(sha1_mark) || array_remove(array_agg(stem_mark), NULL)
      FROM written HAVING count(*) > 0)
SELECT feed, outcome, count(*) FROM judged GROUP BY feed, outcome;
