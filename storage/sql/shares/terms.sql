SELECT EXISTS (SELECT FROM pause) AS paused,
       EXISTS (SELECT FROM live_processes WHERE id = %(process)s) AS live,
       (SELECT crowded_limit FROM accounts WHERE name = %(account)s AND crowded_until > now()) AS crowded_limit;
