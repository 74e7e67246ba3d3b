-- The pending releases that were posted under one of these very names.
SELECT release
  FROM unnest(%(names)s::text[]) AS wanted (name),
       LATERAL (SELECT id FROM releases
                 WHERE hashtext(lower(title)) = hashtext(lower(wanted.name)) AND lower(title) = lower(wanted.name)
                   AND state || '' = 'pending'
                 LIMIT 100) AS named,
       LATERAL (SELECT * FROM listings WHERE release = id OFFSET 0) AS listing
 WHERE category = ANY(%(categories)s) AND (%(locked)s OR NOT locked)
   AND size BETWEEN %(min_size)s AND %(max_size)s AND posted BETWEEN %(posted_from)s AND %(posted_to)s
   AND coalesce(terms @@ %(tags)s::tsquery, true)
 ORDER BY posted DESC, release DESC;
