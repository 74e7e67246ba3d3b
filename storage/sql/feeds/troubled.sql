-- Feeds that fail, or have a page that does: the worst first.
SELECT label, cause, failures, dead, extract(epoch FROM greatest(due_at, rest_until, now()))::bigint AS retry_at
  FROM (SELECT label, cause, failures, failures >= %(dead)s AS dead, due_at, rest_until
          FROM feeds WHERE listed AND failures > 0
         UNION ALL
        SELECT label, 'an older page: ' || page.cause, page.failures, false, page.due_at, rest_until
          FROM feed_pages AS page JOIN feeds ON id = feed
         WHERE listed AND page.url IS NOT NULL AND page.failures > 0) AS troubled
 ORDER BY dead DESC, failures DESC, label
 LIMIT %(limit)s;
