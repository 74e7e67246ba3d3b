-- Retention deletes the oldest posts first, in whatever state.
CREATE INDEX releases_age ON releases (first);

-- Deleted rows make room only after a vacuum, which by default waits until they are a fifth of the table.
ALTER TABLE pieces SET (autovacuum_vacuum_scale_factor = 0.02, toast.autovacuum_vacuum_scale_factor = 0.02);

-- With a second disk, samples of one must not be compared with the other.
ALTER TABLE disk_samples ADD path text;

-- The room that a piece takes, with its indexes and what TOAST leaves unused. Its values are not fetched for this.
CREATE FUNCTION piece_weight(outline bytea, segments bytea) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN 130 + length(outline)::bigint + length(segments) + least(length(segments) / 3, 1400);
