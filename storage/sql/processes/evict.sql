-- End the open transactions of processes that have fallen silent, and so free their locks.
-- The server's own timeout misses a client that froze in the middle of a statement, such as a COPY.
WITH ours AS (SELECT * FROM pg_stat_activity WHERE datname = current_database() AND usename = session_user)
SELECT pg_terminate_backend(pid) FROM ours
 WHERE xact_start < now() - interval '5 s' AND application_name <> current_setting('application_name')
   AND application_name IN (SELECT application_name FROM ours JOIN processes ON backend = pid
                             WHERE seen_at < now() - interval '20 s');
