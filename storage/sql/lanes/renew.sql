UPDATE lanes SET held_until = now() + interval '25 s'
  FROM unnest(%(groups)s::text[], %(lanes)s::text[]) AS held (group_name, lane)
 WHERE (lanes.group_name, lanes.lane) = (held.group_name, held.lane) AND holder = %(process)s;
