-- Wait for any other process that is migrating.
SELECT pg_advisory_xact_lock(hashtext('newsreel migrations'));
CREATE TABLE IF NOT EXISTS migrations (number integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now());
