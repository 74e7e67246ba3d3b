-- Claim feeds that are due, or have a page that is, from each host by turns. Needs the lock.
-- A host is served by one process at a time, which can then be polite to it.
WITH live AS MATERIALIZED (SELECT id FROM live_processes),
due AS (
    SELECT id FROM feeds WHERE listed AND due_at <= now()
     UNION
    SELECT feed FROM feed_pages WHERE url IS NOT NULL AND due_at <= now() AND %(paging)s),
free AS (
    SELECT id, due_at, row_number() OVER (PARTITION BY host ORDER BY due_at) AS turn
      FROM feeds
     WHERE id = ANY(ARRAY(SELECT id FROM due)) AND listed AND rest_until <= now()
       AND holder IS DISTINCT FROM %(process)s AND %(process)s IN (SELECT id FROM live)
       AND host <> ALL(%(crowded)s::text[])
       AND host NOT IN (SELECT host FROM feeds WHERE holder <> %(process)s AND holder IN (SELECT id FROM live))),
claimed AS (
    UPDATE feeds SET holder = %(process)s
     WHERE id = ANY(ARRAY(SELECT id FROM free WHERE turn <= %(per_host)s ORDER BY turn, due_at LIMIT %(limit)s))
    RETURNING *)
SELECT id AS feed, claimed.url, host, ties, etag, modified, page.url AS page,
       coalesce(page.public, claimed.public) AS public, coalesce(page.failures, claimed.failures) AS failures,
       coalesce(page.first, claimed.digest = 0) AS first, coalesce(page.digest, claimed.digest) AS digest,
       coalesce(page.newest, claimed.newest) AS newest, coalesce(walk, 0) AS walk, coalesce(repeats, 0) AS repeats
  FROM claimed
  LEFT JOIN LATERAL (SELECT * FROM feed_pages
                      WHERE feed = id AND url IS NOT NULL AND due_at <= now() AND claimed.due_at > now()
                      ORDER BY due_at LIMIT 1) AS page ON true
 -- By chance, so that a few feeds that always fail cannot speak for their host for ever.
 ORDER BY claimed.failures > 0, random();
