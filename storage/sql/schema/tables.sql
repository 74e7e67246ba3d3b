-- Our tables as they are now. The bulk ones hold encoded values, which no search reads.
SELECT relname::text,
       ARRAY(SELECT attname::text FROM pg_attribute
              WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum),
       relpersistence = 'p',
       relname IN ('pieces', 'inspections'),
       coalesce(spcname::text, ''),
       coalesce(pg_table_size(pg_class.oid), 0)
  FROM pg_class LEFT JOIN pg_tablespace ON pg_tablespace.oid = reltablespace
 WHERE relkind = 'r' AND relname = ANY(%(names)s::name[]) AND relname <> 'migrations'
   AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
 ORDER BY relname;
