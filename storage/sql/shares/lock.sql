SELECT pg_advisory_xact_lock(hashtext('newsreel shares'), hashtext(%(account)s));
