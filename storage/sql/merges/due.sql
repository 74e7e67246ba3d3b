SELECT id, time, extract(epoch FROM now() - due_since)::float AS waited,
       coalesce((SELECT id FROM releases WHERE id = par2_sets.release),
                (SELECT release FROM aliases WHERE id = par2_sets.release)) AS release
  FROM par2_sets
 WHERE due_since IS NOT NULL AND tried_at < now() - make_interval(secs => %(seconds)s)
 ORDER BY tried_at
 LIMIT %(limit)s;
