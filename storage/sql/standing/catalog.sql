SELECT EXISTS (SELECT FROM pause) AS paused, (SELECT count(*) FROM live_processes) AS processes,
       pg_database_size(current_database()) AS bytes;
