-- Give the heir the pieces and links of the others, and log them. `shelf/absorb` then removes what is left.
WITH pieces AS (UPDATE pieces SET release = %(heir)s WHERE release = ANY(%(others)b::bigint[])),
     links AS (
         INSERT INTO links SELECT key, %(heir)s, day FROM links WHERE release = ANY(%(others)b::bigint[])
             ON CONFLICT DO NOTHING),
     logged AS (
         INSERT INTO merges (release, heir, files, title, evidence)
         SELECT id, %(heir)s, files, coalesce(name, title), %(evidence)s FROM releases
          WHERE id = ANY(%(others)b::bigint[]))
-- The ladder finds every other name again, but an NZB is read only once.
UPDATE releases
   SET (merged, name, named_by, findings, found_words)
     = (SELECT true, name, named_by, findings, found_words FROM releases
         WHERE id = %(heir)s OR (id = ANY(%(others)b::bigint[]) AND (named_by = 'nzb' OR findings ? 'password'))
         ORDER BY (findings ? 'password') IS TRUE DESC, (named_by = 'nzb') IS TRUE DESC, id = %(heir)s DESC
         LIMIT 1)
 WHERE id = %(heir)s;
