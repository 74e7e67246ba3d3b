-- Make these the listed feeds. Others keep their entries and their place, in case they come back.
-- An interval that has been shortened counts at once.
WITH given AS (SELECT * FROM json_populate_recordset(NULL::feeds, %(feeds)s::json)),
     dropped AS (UPDATE feeds SET listed = false WHERE listed AND id NOT IN (SELECT id FROM given))
INSERT INTO feeds (id, url, label, host) SELECT id, url, label, host FROM given
    ON CONFLICT (id) DO UPDATE
   SET label = excluded.label, listed = true, public = false,
       due_at = CASE WHEN feeds.failures > 0 THEN feeds.due_at
                     ELSE least(feeds.due_at, feeds.polled_at + make_interval(secs => %(interval)s)) END;
