INSERT INTO shares
SELECT account, process, consumer, priority, minimum, want, granted, open,
       now() - make_interval(secs => turn_seconds), now()
  FROM json_to_recordset(%(shares)s::json)
    AS stated (account text, process bigint, consumer text, priority integer, minimum integer, want integer,
               granted integer, open integer, turn_seconds float)
    ON CONFLICT (account, process, consumer) DO UPDATE
   SET (priority, minimum, want, granted, open, turn_at, stated_at)
     = (excluded.priority, excluded.minimum, excluded.want, excluded.granted, excluded.open, excluded.turn_at, now());
