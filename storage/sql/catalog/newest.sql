-- The first step of a search: the matches among the newest listings, in order. If they are too few, also the times
-- of the newest listing, of the last that was read (NULL if there are no more), and of the oldest.
WITH ordered AS NOT MATERIALIZED (
    SELECT *, CASE WHEN %(feed)s THEN announced ELSE posted END AS time FROM listings),
spanned AS NOT MATERIALIZED (
    SELECT * FROM ordered WHERE time BETWEEN %(first)s AND %(last)s ORDER BY time DESC, posted DESC, release DESC),
found AS MATERIALIZED (
    SELECT ARRAY(
        SELECT release FROM (SELECT * FROM spanned LIMIT %(read)s) AS newest
         WHERE state = ANY(%(states)s) AND category = ANY(%(categories)s) AND (%(locked)s OR NOT locked)
           AND size BETWEEN %(min_size)s AND %(max_size)s AND posted BETWEEN %(posted_from)s AND %(posted_to)s
           AND coalesce(terms @@ %(wanted)s::tsquery, true) AND coalesce(NOT terms @@ %(unwanted)s::tsquery, true)
         LIMIT %(limit)s) AS ids)
SELECT ids, (SELECT time FROM spanned LIMIT 1) AS newest,
       (SELECT time FROM ordered WHERE time IS NOT NULL ORDER BY time LIMIT 1) AS oldest,
       CASE WHEN cardinality(ids) < %(limit)s THEN (SELECT time FROM spanned OFFSET %(read)s - 1 LIMIT 1) END AS edge
  FROM found;
