SELECT EXISTS (SELECT FROM pg_class JOIN pg_tablespace ON pg_tablespace.oid = reltablespace
                WHERE spcname = %(name)s) AS is_used;
