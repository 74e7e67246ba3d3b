-- Beyond about a million, entries are counted from a sample.
WITH size AS (SELECT least(100, 100 * 3e8 / greatest(pg_relation_size('feed_entries'), 1))::real AS percent)
SELECT (SELECT count(*) FROM feed_pages JOIN feeds ON id = feed WHERE listed AND feed_pages.url IS NOT NULL) AS pages,
       (SELECT (count(*) * 100 / (SELECT percent FROM size))::bigint
          FROM feed_entries TABLESAMPLE SYSTEM ((SELECT percent FROM size))) AS entries,
       (SELECT coalesce(jsonb_object_agg(outcome, entries), '{}') FROM feed_tallies) AS outcomes;
