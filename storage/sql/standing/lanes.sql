-- For each group that is indexed: where its tail stands, and what its lanes have left.
SELECT name, coalesce(extract(epoch FROM now() - polled_at), 0)::float AS poll_age, tails.next, tails.last,
       (SELECT coalesce(sum(last - next + 1), 0) FROM due_ranges
         WHERE (group_name, lane) = (name, 'tail'))::bigint AS tail_left,
       (SELECT coalesce(sum(last - next + 1), 0) FROM due_ranges
         WHERE (group_name, lane) = (name, 'history'))::bigint AS history_left
  FROM groups JOIN tails ON tails.group_name = name
 WHERE priority IS NOT NULL AND NOT missing;
