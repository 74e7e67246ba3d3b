SELECT found.key
  FROM unnest(%(times)b::bigint[], %(keys)b::bigint[]) AS wanted (time, key),
       LATERAL (SELECT key FROM inspections
                 WHERE (time, key) = (wanted.time, wanted.key) AND version = %(version)s OFFSET 0) AS found;
