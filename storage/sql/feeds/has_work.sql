-- Whether anything has not been tried in the last so many seconds, or a lead waits.
-- A feed that has asked for a short rest is waited for, twice; one that has asked for a long one is not.
WITH tries AS (
    SELECT rest_until, polled_at, due_at, failures FROM feeds WHERE listed
     UNION ALL
    SELECT rest_until, page.polled_at, page.due_at, page.failures
      FROM feed_pages AS page JOIN feeds ON id = feed WHERE listed AND page.url IS NOT NULL AND %(paging)s)
SELECT EXISTS (SELECT FROM feed_leads)
    OR EXISTS (SELECT FROM tries
                WHERE rest_until < now() + make_interval(secs => %(patience)s)
                  AND (polled_at < now() - make_interval(secs => %(seconds)s)
                       OR (failures BETWEEN 1 AND 2 AND due_at = rest_until)));
