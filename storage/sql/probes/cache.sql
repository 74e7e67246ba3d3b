-- No key may come twice.
INSERT INTO inspections (key, time, version, outcome, inspection)
SELECT key, time, %(version)s, outcome, inspection
  FROM unnest(%(keys)b::bigint[], %(times)b::bigint[], %(outcomes)b::smallint[], %(inspections)b::bytea[])
    AS answers (key, time, outcome, inspection)
 ORDER BY time, key
    ON CONFLICT (time, key) DO UPDATE
   SET (probed_on, version, outcome, inspection) = (current_date, excluded.version, excluded.outcome, excluded.inspection);
