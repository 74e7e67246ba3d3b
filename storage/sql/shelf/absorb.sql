-- Remove releases whose pieces have moved, and keep their ids resolving.
WITH absorbed AS (SELECT * FROM unnest(%(ids)b::bigint[], %(heirs)b::bigint[]) AS absorbed (id, heir)),
     gone AS (DELETE FROM releases WHERE id = ANY(%(ids)b::bigint[]) RETURNING id, first, merged),
     still_merged AS (
         UPDATE releases SET merged = true WHERE id IN (SELECT heir FROM absorbed JOIN gone USING (id) WHERE merged)),
     withdrawn AS (DELETE FROM candidates USING gone WHERE (posted, release) = (first, id)),
     unlinked AS (DELETE FROM links WHERE release = ANY(%(ids)b::bigint[])),
     redirected AS (
         UPDATE aliases SET release = heir FROM absorbed
          WHERE aliases.release = absorbed.id AND aliases.id NOT IN (SELECT id FROM absorbed))
INSERT INTO aliases SELECT id, heir FROM absorbed
    ON CONFLICT (id) DO UPDATE SET release = excluded.release;
