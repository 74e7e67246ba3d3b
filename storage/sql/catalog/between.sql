-- A later step of a search: the matches within a span of time, in order. If there are `limit`, some may be missing.
-- Each condition on the terms skips ahead to where the others have got. `coalesce` and `+ 0` rule out other indexes.
SELECT ARRAY(
    SELECT release
      FROM (SELECT release, posted, time
              FROM listings,
                   LATERAL (SELECT coalesce(CASE WHEN %(feed)s THEN announced ELSE posted END + 0, -1) AS time) AS ordered
             WHERE (%(wanted)s::tsquery IS NULL OR terms @@ %(wanted)s::tsquery)
               AND (%(category_tags)s::tsquery IS NULL OR terms @@ %(category_tags)s::tsquery)
               AND (%(size_tags)s::tsquery IS NULL OR terms @@ %(size_tags)s::tsquery)
               AND (%(era_tags)s::tsquery IS NULL OR terms @@ %(era_tags)s::tsquery)
               AND time BETWEEN %(first)s AND %(last)s
               AND state = ANY(%(states)s) AND category = ANY(%(categories)s) AND (%(locked)s OR NOT locked)
               AND size BETWEEN %(min_size)s AND %(max_size)s AND posted + 0 BETWEEN %(posted_from)s AND %(posted_to)s
               AND coalesce(NOT terms @@ %(unwanted)s::tsquery, true)
             LIMIT %(limit)s) AS matches
     ORDER BY time DESC, posted DESC, release DESC) AS ids;
