UPDATE releases SET settled = true, merged = true WHERE id = ANY(%(ids)b::bigint[]);
