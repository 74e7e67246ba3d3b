-- Record tries of pages, and free their feeds. A page with no delay is done with.
WITH notes AS (
    SELECT * FROM json_to_recordset(%(notes)s::json)
        AS (feed bigint, walk bigint, key bigint, delay float, rest float, failures integer, cause text)),
tried AS (
    UPDATE feed_pages AS page
       SET (url, polled_at, due_at, failures, cause)
         = (CASE WHEN delay IS NOT NULL THEN url END, now(), now() + make_interval(secs => coalesce(delay, 0)),
            notes.failures, notes.cause)
      FROM notes, LATERAL (SELECT ctid FROM feed_pages
                            WHERE (feed, walk, key) = (notes.feed, notes.walk, notes.key) LIMIT 1) AS found
     WHERE page.ctid = found.ctid)
UPDATE feeds
   SET (holder, rest_until, pages) = (NULL, now() + make_interval(secs => rest), pages + (delay IS NULL)::integer)
  FROM notes WHERE id = feed AND id = ANY(%(ids)b::bigint[]);
