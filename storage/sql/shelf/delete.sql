WITH gone AS (DELETE FROM releases WHERE id = ANY(%(ids)b::bigint[]) AND state IN ('pending', 'garbage') RETURNING id),
     emptied AS (DELETE FROM pieces WHERE release IN (SELECT id FROM gone)),
     unlinked AS (DELETE FROM links WHERE release IN (SELECT id FROM gone)),
     forgotten AS (DELETE FROM aliases WHERE release IN (SELECT id FROM gone))
SELECT count(*) FROM gone;
