-- A heartbeat must not wait. A lane whose row is in use is renewed by the next.
UPDATE lanes SET held_until = now() + interval '25 s'
 WHERE (group_name, lane) IN (
    SELECT group_name, lane
      FROM lanes JOIN unnest(%(groups)s::text[], %(lanes)s::text[]) AS held (group_name, lane) USING (group_name, lane)
     WHERE holder = %(process)s
       FOR NO KEY UPDATE OF lanes SKIP LOCKED);
