-- Our tables as they are now. The bulk ones hold encoded values, which no search reads.
SELECT relname::text AS name,
       ARRAY(SELECT attname::text FROM pg_attribute
              WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
              ORDER BY attnum) AS columns,
       relpersistence = 'p' AS is_logged,
       relname IN ('pieces', 'inspections') AS is_bulk,
       coalesce(spcname::text, '') AS tablespace
  FROM pg_class LEFT JOIN pg_tablespace ON pg_tablespace.oid = reltablespace
 WHERE relkind = 'r' AND relname = ANY(%(names)s::name[]) AND relname <> 'migrations'
   AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
 ORDER BY relname;
