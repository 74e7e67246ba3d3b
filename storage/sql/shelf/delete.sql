WITH gone AS (
         DELETE FROM releases WHERE id = ANY(%(ids)b::bigint[]) AND state IN ('pending', 'garbage') RETURNING id, first),
     emptied AS (DELETE FROM pieces WHERE release = ANY(ARRAY(SELECT id FROM gone))),
     unlinked AS (DELETE FROM links WHERE release = ANY(ARRAY(SELECT id FROM gone))),
     forgotten AS (DELETE FROM aliases WHERE release = ANY(ARRAY(SELECT id FROM gone)) RETURNING id),
     unlogged AS (DELETE FROM merges WHERE release = ANY(ARRAY(SELECT id FROM forgotten))),
     withdrawn AS (DELETE FROM candidates USING gone WHERE (posted, release) = (first, id)),
     unreviewed AS (DELETE FROM reviews USING gone WHERE (posted, release) = (first, id))
SELECT count(*) FROM gone;
