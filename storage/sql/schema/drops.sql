-- The statements that remove all that the migrations made.
SELECT format('DROP %%s IF EXISTS %%s CASCADE', object.type, object.identity)
  FROM (SELECT tableoid, oid, relname, relnamespace FROM pg_class WHERE relkind IN ('r', 'v', 'm', 'S')
        UNION ALL SELECT tableoid, oid, proname, pronamespace FROM pg_proc
        UNION ALL SELECT tableoid, oid, typname, typnamespace FROM pg_type WHERE typtype IN ('d', 'e')
       ) AS made (catalog, id, name, namespace),
       pg_identify_object(catalog, id, 0) AS object
 WHERE made.name = ANY(%(names)s::name[])
   AND namespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema());
