-- Make due whatever has not been tried in the last so many seconds. Needs the lock.
WITH pages AS (
    UPDATE feed_pages SET due_at = now()
     WHERE url IS NOT NULL AND due_at > now() AND polled_at < now() - make_interval(secs => %(seconds)s))
UPDATE feeds SET due_at = now()
 WHERE listed AND due_at > now() AND polled_at < now() - make_interval(secs => %(seconds)s);
