SELECT id, release FROM manifests WHERE id = ANY(%(ids)b::bigint[]);
