SELECT name, missing, low, high, surveys, coalesce(extract(epoch FROM now() - surveyed_at), 0)::float AS survey_age,
       provider, history_seconds, floor, anchor_number, anchor_time, anchor_id,
       coalesce(tails.next, 0) AS tail_next, lanes.frontier AS tail_frontier,
       EXISTS (SELECT FROM ranges WHERE ranges.group_name = name AND ranges.lane = 'history') AS has_history
  FROM groups
  JOIN lanes ON (lanes.group_name, lanes.lane) = (name, 'tail')
  LEFT JOIN tails ON tails.group_name = name
 WHERE name = ANY(%(names)s)
 ORDER BY priority;
