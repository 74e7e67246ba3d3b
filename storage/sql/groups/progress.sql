SELECT name, missing, surveys > 0 AS planned, extract(epoch FROM now() - polled_at)::float AS poll_age,
       (SELECT frontier FROM lanes WHERE (group_name, lane) = (name, 'tail')) AS frontier,
       coalesce(sum(last - next + 1) FILTER (WHERE lane = 'tail'), 0)::bigint AS tail_left,
       coalesce(sum(last - next + 1) FILTER (WHERE lane = 'history'), 0)::bigint AS history_left,
       greatest(high - floor + 1, 0) AS articles,
       (SELECT coalesce(jsonb_object_agg(outcome, articles), '{}') FROM tallies WHERE group_name = name) AS tally
  FROM groups LEFT JOIN due_ranges ON group_name = name AND NOT missing
 WHERE priority IS NOT NULL
 GROUP BY name
 ORDER BY priority;
