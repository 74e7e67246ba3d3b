-- Our sequences and their last values, NULL if unused. They ignore snapshots, so none is behind any row that we see.
SELECT relname::text, pg_sequence_last_value(oid)
  FROM pg_class
 WHERE relkind = 'S' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
   AND (relname = ANY(%(names)s::name[])
        OR oid IN (SELECT objid FROM pg_depend JOIN pg_class AS owner ON owner.oid = refobjid
                    WHERE classid = 'pg_class'::regclass AND refclassid = classid
                      AND owner.relname = ANY(%(names)s::name[])));
