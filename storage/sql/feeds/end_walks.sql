-- Forget the pages of those feeds that have none waiting, or have reached the limit.
WITH ended AS (
    UPDATE feeds SET pages = 0
     WHERE id = ANY(%(ids)b::bigint[])
       AND (pages >= %(limit)s
            OR (SELECT due_at FROM feed_pages WHERE feed = id AND url IS NOT NULL ORDER BY due_at LIMIT 1) IS NULL)
    RETURNING id)
DELETE FROM feed_pages WHERE feed = ANY(ARRAY(SELECT id FROM ended));
