WITH departed AS (DELETE FROM processes WHERE id <> %(id)s AND seen_at < now() - interval '1 hour' RETURNING id),
     freed AS (DELETE FROM shares WHERE process IN (SELECT id FROM departed))
INSERT INTO processes VALUES (%(id)s, %(label)s, pg_backend_pid(), now(), %(states)s, %(troubles)s)
    ON CONFLICT (id) DO UPDATE
   SET (backend, seen_at, states, troubles) = (excluded.backend, now(), excluded.states, excluded.troubles);
