INSERT INTO links (key, day, release)
SELECT * FROM unnest(%(keys)b::bigint[], %(days)b::integer[], %(releases)b::bigint[])
    ON CONFLICT DO NOTHING;
