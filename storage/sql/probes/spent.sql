SELECT account, bytes FROM spending WHERE day = (now() AT TIME ZONE 'UTC')::date;
