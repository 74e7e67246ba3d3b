-- Only a catalog with feeds has this index, so that no other pays for it with each release. Needs the shelf's lock.
DO $$
BEGIN
    IF to_regclass('releases_hashes') IS NULL THEN  -- IF NOT EXISTS would lock the table at every start.
        CREATE INDEX releases_hashes ON releases USING gin (hash_marks(title, words)) WITH (fastupdate = off)
         WHERE hash_marks(title, words) IS NOT NULL;
    END IF;
END $$;
