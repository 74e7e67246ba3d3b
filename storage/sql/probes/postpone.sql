-- Offer candidates to a provider, the same or a later one, after so many seconds.
WITH moved AS (
    UPDATE candidates SET provider = %(provider)s, retried = retried OR %(seconds)s > 0
      FROM unnest(%(posted)b::bigint[], %(releases)b::bigint[], %(keys)b::bigint[]) AS later (posted, release, key)
     WHERE (candidates.posted, candidates.release, candidates.key) = (later.posted, later.release, later.key)
    RETURNING later.*)
UPDATE claims SET process = NULL, expires_at = now() + make_interval(secs => %(seconds)s)
  FROM moved
 WHERE (claims.posted, claims.release, claims.key) = (moved.posted, moved.release, moved.key);
