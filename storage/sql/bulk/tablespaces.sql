-- Under the names that pg_class knows them by: the database's own has none.
SELECT spcname::text AS name, CASE WHEN pg_tablespace.oid = dattablespace THEN '' ELSE spcname::text END AS alias,
       pg_tablespace_location(pg_tablespace.oid) AS location
  FROM pg_tablespace, pg_database WHERE datname = current_database() AND spcname <> 'pg_global';
