-- Candidates by tier. Beyond a few hundred thousand, from a sample.
WITH size AS (SELECT least(100, 100 * 4e7 / greatest(pg_relation_size('candidates'), 1))::real AS percent)
SELECT tier, (count(*) * 100 / (SELECT percent FROM size))::bigint AS candidates
  FROM candidates TABLESAMPLE SYSTEM ((SELECT percent FROM size))
 GROUP BY tier;
