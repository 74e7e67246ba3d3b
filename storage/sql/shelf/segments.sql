SELECT id, segments FROM pieces WHERE id = ANY(%(ids)b::bigint[]);
