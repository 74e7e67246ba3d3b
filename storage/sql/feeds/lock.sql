-- Claims and records read before they write, so they take turns.
SELECT pg_advisory_xact_lock(hashtext('newsreel feeds'));
