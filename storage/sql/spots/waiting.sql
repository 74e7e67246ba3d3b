SELECT id FROM spots WHERE id = ANY(%(ids)b::bigint[]) AND outcome = 'waiting';
