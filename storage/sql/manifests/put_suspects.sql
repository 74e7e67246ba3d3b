INSERT INTO suspects SELECT * FROM unnest(%(manifests)b::bigint[], %(releases)b::bigint[]) ON CONFLICT DO NOTHING;
