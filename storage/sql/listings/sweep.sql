-- Queue the next releases in the order of their ids. Returns the last, or NULL at the end.
WITH queued AS (
    INSERT INTO unlabelled SELECT id, false FROM releases WHERE id > %(after)s ORDER BY id LIMIT %(limit)s
    RETURNING release)
SELECT CASE WHEN count(*) = %(limit)s THEN max(release) END AS last FROM queued;
