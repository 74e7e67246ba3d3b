-- Remove releases whose pieces have moved, and keep their ids resolving.
WITH absorbed AS (SELECT * FROM unnest(%(ids)b::bigint[], %(heirs)b::bigint[]) AS absorbed (id, heir)),
     gone AS (DELETE FROM releases WHERE id = ANY(%(ids)b::bigint[]) RETURNING *),
     -- The ladder finds all else again, but an NZB is read only once.
     bequests AS (
         SELECT heir, bool_or(merged) AS merged, max(name) FILTER (WHERE named_by = 'nzb') AS name,
                max(findings ->> 'password') AS password
           FROM absorbed JOIN gone USING (id) GROUP BY heir),
     inherited AS (
         UPDATE releases
            SET merged = releases.merged OR bequests.merged,
                name = coalesce(bequests.name, releases.name),
                named_by = CASE WHEN bequests.name IS NULL THEN named_by ELSE 'nzb' END,
                found_words = found_words
                    || coalesce((SELECT found_words FROM gone WHERE name = bequests.name LIMIT 1), ''),
                findings = CASE WHEN bequests.password IS NULL THEN findings
                                ELSE coalesce(findings, '{}') || jsonb_build_object('password', bequests.password) END
           FROM bequests WHERE id = heir),
     withdrawn AS (DELETE FROM candidates USING gone WHERE (posted, release) = (first, id)),
     unlinked AS (DELETE FROM links WHERE release = ANY(%(ids)b::bigint[])),
     redirected AS (
         UPDATE aliases SET release = heir FROM absorbed
          WHERE aliases.release = absorbed.id AND aliases.id NOT IN (SELECT id FROM absorbed))
INSERT INTO aliases SELECT id, heir FROM absorbed
    ON CONFLICT (id) DO UPDATE SET release = excluded.release;
