DELETE FROM manifests WHERE id = ANY(%(ids)b::bigint[]) RETURNING *;
