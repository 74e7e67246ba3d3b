SELECT name, extract(epoch FROM watched_since)::bigint AS since FROM groups;
