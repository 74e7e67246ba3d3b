-- Take answered claims, with their candidates, and the newest reviews. Needs the shelf's lock.
WITH answered AS (
    DELETE FROM claims
     WHERE ctid = ANY(ARRAY(SELECT ctid FROM claims WHERE expires_at IS NULL LIMIT %(limit)s FOR UPDATE SKIP LOCKED))
    RETURNING posted, release, key, bytes),
done AS (
    DELETE FROM candidates USING answered
     WHERE (candidates.posted, candidates.release, candidates.key) = (answered.posted, answered.release, answered.key)),
due AS (
    DELETE FROM reviews WHERE ctid = ANY(ARRAY(SELECT ctid FROM reviews ORDER BY posted DESC LIMIT %(limit)s))
    RETURNING release)
SELECT coalesce((SELECT id FROM releases WHERE id = taken.release),
                (SELECT release FROM aliases WHERE id = taken.release)) AS release,
       bytes
  FROM (SELECT release, bytes FROM answered UNION ALL SELECT release, 0 FROM due) AS taken;
