SELECT account, process, consumer, priority, minimum, want, granted, open,
       extract(epoch FROM now() - turn_at)::float AS turn_seconds
  FROM live_shares
 ORDER BY account, priority, process;
