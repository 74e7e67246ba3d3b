-- Record polls of the feeds themselves, and free them. What is NULL stays as it was.
UPDATE feeds
   SET (holder, polled_at, due_at, rest_until, failures, cause, public, etag, modified, digest, newest, ties)
     = (NULL, now(), now() + make_interval(secs => delay), now() + make_interval(secs => rest),
        note.failures, note.cause, note.public, coalesce(note.etag, feeds.etag),
        coalesce(note.modified, feeds.modified), coalesce(note.digest, feeds.digest),
        coalesce(note.newest, feeds.newest), coalesce(note.ties, feeds.ties))
  FROM json_to_recordset(%(notes)s::json)
    AS note (feed bigint, delay float, rest float, failures integer, cause text, public boolean,
             etag text, modified text, digest bigint, newest bigint, ties bigint[])
 WHERE id = feed AND id = ANY(%(ids)b::bigint[]);
