-- The matches of a search, counted no further than the limit.
SELECT count(*)
  FROM (SELECT FROM releases
         WHERE state = ANY(%(states)s) AND (%(query)s::tsquery IS NULL OR words || found_words @@ %(query)s::tsquery)
         LIMIT %(limit)s) AS matches;
