SELECT count(*) FILTER (WHERE failures = 0) AS healthy,
       count(*) FILTER (WHERE failures BETWEEN 1 AND %(dead)s - 1) AS failing,
       count(*) FILTER (WHERE failures >= %(dead)s) AS dead
  FROM feeds WHERE listed;
