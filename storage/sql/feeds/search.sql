-- Newest first. With no words, every entry matches.
SELECT title, file_name, time, label
  FROM (SELECT * FROM feed_entries
         WHERE %(query)s::tsquery IS NULL OR words @@ %(query)s::tsquery
         ORDER BY time DESC, feed, key LIMIT %(limit)s OFFSET %(offset)s) AS found
  JOIN feeds ON id = feed
 ORDER BY time DESC, feed, key;
