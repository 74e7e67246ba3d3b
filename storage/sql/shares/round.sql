-- The stakes to reckon with. A process that has just lost its heartbeat may live on, and needs a moment to hang up.
SELECT account, process, consumer, priority, minimum, want, granted, open,
       extract(epoch FROM now() - turn_at)::float AS turn_seconds
  FROM shares
 WHERE account = %(account)s
   AND (stated_at > now() - make_interval(secs => %(grace)s) OR process IN (SELECT process FROM live_shares))
 ORDER BY priority, process;
