INSERT INTO feed_tallies SELECT * FROM unnest(%(outcomes)s::text[], %(entries)s::bigint[])
    ON CONFLICT (outcome) DO UPDATE SET entries = feed_tallies.entries + excluded.entries;
