-- Delete the spent par2 lists, and add the others. One that is known is due again, since its release has changed.
WITH spent AS (DELETE FROM par2_sets WHERE id = ANY(%(spent)b::bigint[])),
lists AS (
    SELECT * FROM json_to_recordset(%(lists)s::json) AS list (id bigint, release bigint, time bigint, files bigint[])),
sets AS (
    INSERT INTO par2_sets (id, release, time) SELECT id, release, time FROM lists
        ON CONFLICT (id) DO UPDATE SET release = excluded.release, due_since = coalesce(par2_sets.due_since, now()))
INSERT INTO par2_files SELECT id, unnest(files), time / 86400 FROM lists
    ON CONFLICT DO NOTHING;
