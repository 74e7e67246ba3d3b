INSERT INTO reviews SELECT first, id FROM releases WHERE id = ANY(%(ids)b::bigint[]) AND rule = ''
    ON CONFLICT DO NOTHING;
