-- Held until this connection closes.
SELECT pg_try_advisory_lock(hashtext('newsreel retention')) AS taken;
