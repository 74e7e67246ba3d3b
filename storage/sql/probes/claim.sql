-- Claim up to `limit` candidates of one tier that were posted since `since`, in slices that run back from each point.
-- A point is a fraction of the tier's span of time. They are parameters, for a random() here could be drawn only once.
-- The cost is a descent of the index for each slice, however many wait.
WITH span AS (
    SELECT min(posted) AS oldest, max(posted) AS newest FROM candidates
     WHERE provider = %(provider)s AND tier = %(tier)s AND posted >= %(since)s),
drawn AS (
    SELECT DISTINCT slice.*
      FROM span, unnest(%(points)s::float[]) AS point,
           LATERAL (SELECT * FROM candidates
                     WHERE provider = %(provider)s AND tier = %(tier)s
                       AND posted BETWEEN oldest AND (oldest + point * (newest - oldest))::bigint
                       AND (SELECT true FROM claims
                             WHERE (claims.posted, claims.release, claims.key)
                                 = (candidates.posted, candidates.release, candidates.key)) IS NULL
                     ORDER BY posted DESC
                     LIMIT %(per_slice)s) AS slice
     LIMIT %(limit)s),
claimed AS (
    INSERT INTO claims (posted, release, key, process, expires_at)
    SELECT posted, release, key, %(process)s, now() + make_interval(secs => %(seconds)s)
      FROM drawn ORDER BY posted, release, key
        ON CONFLICT DO NOTHING
    RETURNING posted, release, key)
SELECT posted, release, key, signature, time, tier, is_tail, message_ids, retried
  FROM drawn JOIN claimed USING (posted, release, key);
