-- Hand claims to the ladder, which removes them and their candidates.
INSERT INTO claims (posted, release, key, bytes)
SELECT * FROM unnest(%(posted)b::bigint[], %(releases)b::bigint[], %(keys)b::bigint[], %(bytes)b::bigint[])
    ON CONFLICT (posted, release, key) DO UPDATE SET expires_at = NULL, bytes = excluded.bytes;
