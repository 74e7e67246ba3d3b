INSERT INTO accounts VALUES (%(account)s, %(limit)s, now() + make_interval(secs => %(seconds)s))
    ON CONFLICT (name) DO UPDATE SET (crowded_limit, crowded_until) = (excluded.crowded_limit, excluded.crowded_until);
