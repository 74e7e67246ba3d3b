SELECT pg_notify('newsreel_bells', name) FROM unnest(%(names)s::text[]) AS name;
