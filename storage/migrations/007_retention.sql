-- Retention deletes the oldest posts first, in whatever state.
CREATE INDEX releases_age ON releases (first);

-- Deleted rows make room only after a vacuum, which by default waits until they are a fifth of the table.
ALTER TABLE pieces SET (autovacuum_vacuum_scale_factor = 0.02, toast.autovacuum_vacuum_scale_factor = 0.02);

-- With a second disk, samples of one must not be compared with the other.
ALTER TABLE disk_samples ADD path text;
