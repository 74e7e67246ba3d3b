-- Remove releases whose pieces have moved, and keep their ids resolving.
WITH absorbed AS (SELECT * FROM unnest(%(ids)b::bigint[], %(heirs)b::bigint[]) AS absorbed (id, heir)),
     gone AS (DELETE FROM releases WHERE id = ANY(%(ids)b::bigint[]) RETURNING *),
     -- The ladder finds all else again, but NZBs and feeds are read only once. Worst first.
     sources AS (SELECT ARRAY['nzb', 'feed', 'import', 'spot'] AS ranks),
     bequests AS (
         SELECT DISTINCT ON (heir) heir, name, named_by, found_words, array_position(ranks, named_by) AS rank,
                bool_or(merged) OVER kin AS merged,
                jsonb_strip_nulls(jsonb_build_object('password', max(findings ->> 'password') OVER kin,
                    'description', findings -> 'description', 'category', findings -> 'category')) AS findings
           FROM sources, absorbed JOIN gone USING (id)
         WINDOW kin AS (PARTITION BY heir)
          ORDER BY heir, rank DESC NULLS LAST, name DESC),
     weighed AS (
         SELECT bequests.*, coalesce(rank > coalesce(array_position(ranks, releases.named_by), 0), false) AS renames
           FROM sources, bequests JOIN releases ON id = heir),
     inherited AS (
         UPDATE releases
            SET merged = releases.merged OR weighed.merged,
                name = CASE WHEN renames THEN weighed.name ELSE releases.name END,
                named_by = CASE WHEN renames THEN weighed.named_by ELSE releases.named_by END,
                fragment = fragment AND NOT (renames AND weighed.named_by <> 'nzb'),
                found_words = releases.found_words || CASE WHEN renames THEN weighed.found_words ELSE '' END,
                findings = nullif(weighed.findings || coalesce(releases.findings, '{}'), '{}')
           FROM weighed WHERE id = heir),
     vouched AS (UPDATE manifests SET release = heir FROM absorbed WHERE release = absorbed.id),
     withdrawn AS (DELETE FROM candidates USING gone WHERE (posted, release) = (first, id)),
     unlinked AS (DELETE FROM links WHERE release = ANY(%(ids)b::bigint[])),
     redirected AS (
         UPDATE aliases SET release = heir FROM absorbed
          WHERE aliases.release = absorbed.id AND aliases.id NOT IN (SELECT id FROM absorbed))
INSERT INTO aliases SELECT id, heir FROM absorbed
    ON CONFLICT (id) DO UPDATE SET release = excluded.release;
