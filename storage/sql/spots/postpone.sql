UPDATE spots SET holder = NULL, tries = tries + 1, due_at = now() + make_interval(secs => seconds)
  FROM unnest(%(ids)b::bigint[], %(seconds)b::float[]) AS later (id, seconds)
 WHERE spots.id = later.id;
