-- Free the claims that have expired or whose process is gone. Then count those that wait for the ladder.
WITH lapsed AS (
    DELETE FROM claims
     WHERE expires_at < now() OR (expires_at IS NOT NULL AND process NOT IN (SELECT id FROM live_processes)))
SELECT count(*) FROM claims WHERE expires_at IS NULL;
