SELECT * FROM manifests WHERE release = ANY(%(releases)b::bigint[]) ORDER BY place, time, id;
