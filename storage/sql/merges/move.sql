-- Give the heir the pieces and links of the others, and log them. `shelf/absorb` then removes what is left.
WITH pieces AS (UPDATE pieces SET release = %(heir)s WHERE release = ANY(%(others)b::bigint[])),
     links AS (
         INSERT INTO links SELECT key, %(heir)s, day FROM links WHERE release = ANY(%(others)b::bigint[])
             ON CONFLICT DO NOTHING),
     logged AS (
         INSERT INTO merges (release, heir, files, title, evidence)
         SELECT id, %(heir)s, files, coalesce(name, title), %(evidence)s FROM releases
          WHERE id = ANY(%(others)b::bigint[]))
UPDATE releases SET merged = true WHERE id = %(heir)s;
