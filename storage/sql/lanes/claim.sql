-- Lease a lane that has work, and return its next range: overdue holes, the tail, other holes; the newest block.
-- The new token fences whoever held the lane before.
-- A lane that this process is busy with is left alone, even if it has lost it: two windows would fence each other for ever.
WITH chosen AS (
    SELECT lanes.group_name
      FROM lanes
      JOIN groups ON name = lanes.group_name AND priority IS NOT NULL AND NOT missing
      JOIN (SELECT group_name, sum(last - next + 1) AS articles FROM due_ranges WHERE lane = %(lane)s GROUP BY 1) AS work
        USING (group_name)
     WHERE lane = %(lane)s AND group_name <> ALL(%(busy)s::text[])
       AND (holder = %(process)s OR held_until <= now() OR NOT EXISTS (SELECT FROM live_processes WHERE id = holder))
     ORDER BY CASE WHEN %(by_work)s THEN articles END DESC, claimed_at, priority
     LIMIT 1
       FOR UPDATE OF lanes SKIP LOCKED),
leased AS (
    UPDATE lanes SET holder = %(process)s, token = token + 1, held_until = now() + interval '25 s', claimed_at = now()
     WHERE lane = %(lane)s AND group_name = (SELECT group_name FROM chosen)
    RETURNING group_name, lane, token, frontier)
SELECT group_name AS group, token, frontier, low, high, id AS range, next, last, holes, attempts,
       ARRAY(SELECT name FROM groups WHERE priority IS NOT NULL ORDER BY priority) AS indexed
  FROM leased JOIN due_ranges USING (group_name, lane) JOIN groups ON name = group_name
 ORDER BY CASE WHEN due_at > now() - interval '30 s' THEN 2 WHEN holes IS NULL THEN 1 ELSE 0 END, last DESC
 LIMIT 1;
