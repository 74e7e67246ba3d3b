-- A page that its walk has met before is left out.
INSERT INTO feed_pages (feed, walk, key, url, public, first, newest, digest, repeats)
SELECT feed, walk, key, url, public, first, newest, digest, repeats
  FROM json_populate_recordset(NULL::feed_pages, %(pages)s::json)
    ON CONFLICT DO NOTHING;
