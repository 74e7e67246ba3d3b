-- Until this connection closes, a process that starts waits as it does for a migration.
SET statement_timeout = 0;
SELECT pg_advisory_lock(hashtext('newsreel migrations'));
