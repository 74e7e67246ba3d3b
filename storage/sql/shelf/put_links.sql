INSERT INTO links (key, day, release)
SELECT * FROM unnest(%(keys)s::bigint[], %(days)s::integer[], %(releases)s::bigint[])
    ON CONFLICT DO NOTHING;
