SELECT name, greatest(high + 1 - next, 0) AS tail_left, greatest(back + 1 - floor, 0) AS history_left,
       extract(epoch FROM now() - polled_at)::float AS poll_age, lag_seconds, due,
       (SELECT coalesce(jsonb_object_agg(outcome, spots), '{}') FROM spot_tallies WHERE spots > 0) AS tally
  FROM spot_groups,
       (SELECT coalesce(extract(epoch FROM now() - min(due_at))::float, 0) AS lag_seconds, count(*) AS due
          FROM spots WHERE outcome = 'waiting' AND due_at <= now()) AS queue
 ORDER BY polled_at DESC
 LIMIT 1;
