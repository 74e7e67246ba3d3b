DELETE FROM claims USING candidates
 WHERE (claims.posted, claims.release, claims.key) = (candidates.posted, candidates.release, candidates.key)
   AND process = %(process)s AND provider = %(provider)s AND expires_at IS NOT NULL;
