INSERT INTO ranges (group_name, lane, next, last, holes, attempts, due_at)
VALUES (%(group)s, 'tail', lower(%(holes)s::int8multirange), upper(%(holes)s::int8multirange) - 1,
        %(holes)s::int8multirange, %(attempts)s, now() + make_interval(secs => %(seconds)s));
