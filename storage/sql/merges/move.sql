-- Give the heirs the pieces and links of the others, and log them. `shelf/absorb` then removes what is left.
WITH moved AS (
         SELECT * FROM unnest(%(ids)b::bigint[], %(heirs)b::bigint[], %(evidence)s::text[]) AS moved (id, heir, evidence)),
     pieces AS (UPDATE pieces SET release = heir FROM moved WHERE release = moved.id),
     links AS (INSERT INTO links SELECT key, heir, day FROM moved JOIN links ON release = id ON CONFLICT DO NOTHING),
     logged AS (
         INSERT INTO merges (release, heir, files, title, evidence)
         SELECT id, heir, files, coalesce(name, title), evidence FROM moved JOIN releases USING (id))
UPDATE releases SET merged = true WHERE id = ANY(%(heirs)b::bigint[]);
