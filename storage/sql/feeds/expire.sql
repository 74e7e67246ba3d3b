DELETE FROM feed_entries
 WHERE ctid = ANY(ARRAY(SELECT ctid FROM feed_entries WHERE time < %(before)s LIMIT %(limit)s FOR UPDATE SKIP LOCKED));
