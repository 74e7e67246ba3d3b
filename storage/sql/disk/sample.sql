-- One sample an hour, for a week, of one disk.
WITH old AS (DELETE FROM disk_samples WHERE sampled_at < now() - interval '7 days' OR path <> %(path)s)
INSERT INTO disk_samples
SELECT now(), %(free_bytes)s, %(path)s
 WHERE NOT EXISTS (SELECT FROM disk_samples WHERE sampled_at > now() - interval '1 hour');
