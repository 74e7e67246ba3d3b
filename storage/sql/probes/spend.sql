INSERT INTO spending VALUES (%(account)s, (now() AT TIME ZONE 'UTC')::date, %(bytes)s)
    ON CONFLICT (account, day) DO UPDATE SET bytes = spending.bytes + excluded.bytes;
