SELECT reltuples::bigint AS listings FROM pg_class WHERE oid = 'listings'::regclass;
