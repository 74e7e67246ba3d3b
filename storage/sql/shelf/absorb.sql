-- Remove releases whose pieces have moved, and keep their ids resolving.
WITH absorbed AS (SELECT * FROM unnest(%(ids)b::bigint[], %(heirs)b::bigint[]) AS absorbed (id, heir)),
     gone AS (DELETE FROM releases WHERE id IN (SELECT id FROM absorbed)),
     unlinked AS (DELETE FROM links WHERE release IN (SELECT id FROM absorbed)),
     redirected AS (
         UPDATE aliases SET release = heir FROM absorbed
          WHERE aliases.release = absorbed.id AND aliases.id NOT IN (SELECT id FROM absorbed))
INSERT INTO aliases SELECT id, heir FROM absorbed
    ON CONFLICT (id) DO UPDATE SET release = excluded.release;
