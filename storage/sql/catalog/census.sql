-- Releases by state. Beyond about a million, from a sample.
WITH size AS (SELECT least(100, 100 * 4e8 / greatest(pg_relation_size('releases'), 1))::real AS percent)
SELECT state, (count(*) * 100 / (SELECT percent FROM size))::bigint AS releases
  FROM releases TABLESAMPLE SYSTEM ((SELECT percent FROM size))
 GROUP BY state;
