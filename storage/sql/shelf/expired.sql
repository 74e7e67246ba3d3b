-- Pending releases past their time, oldest first, and the garbage beyond each rule's samples.
(SELECT id FROM releases
  WHERE state = 'pending' AND indexed_at < now() - make_interval(secs => %(seconds)s)
  ORDER BY indexed_at LIMIT %(limit)s)
UNION ALL
(SELECT id
   FROM (SELECT id, indexed_at, row_number() OVER (PARTITION BY rule ORDER BY indexed_at DESC) AS place
           FROM releases WHERE state = 'garbage') AS garbage
  WHERE indexed_at < now() - CASE WHEN place > %(samples)s THEN interval '1 day' ELSE interval '14 days' END
  LIMIT %(limit)s);
