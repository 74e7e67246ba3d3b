-- Also the claims whose candidate has been withdrawn meanwhile: they would block it if it were queued again.
DELETE FROM claims
 WHERE process = %(process)s AND expires_at IS NOT NULL
   AND coalesce((SELECT provider FROM candidates
                  WHERE (posted, release, key) = (claims.posted, claims.release, claims.key)), %(provider)s) = %(provider)s;
