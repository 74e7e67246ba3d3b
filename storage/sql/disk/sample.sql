-- One sample an hour, for a week.
WITH old AS (DELETE FROM disk_samples WHERE sampled_at < now() - interval '7 days')
INSERT INTO disk_samples
SELECT now(), %(free_bytes)s WHERE NOT EXISTS (SELECT FROM disk_samples WHERE sampled_at > now() - interval '1 hour');
