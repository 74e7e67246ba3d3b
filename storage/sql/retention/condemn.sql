-- Make garbage of releases, which shelf/delete then takes, and remove what it would leave to expire by itself.
WITH condemned AS (UPDATE releases SET rule = 'retention' WHERE id = ANY(%(ids)b::bigint[]) RETURNING id, first, last),
     known AS (SELECT id FROM condemned UNION ALL SELECT id FROM aliases WHERE release = ANY(%(ids)b::bigint[])),
     unclaimed AS (DELETE FROM claims WHERE release IN (SELECT id FROM known)),
     cleared AS (DELETE FROM suspects
                  WHERE release IN (SELECT id FROM known)
                     OR manifest IN (SELECT id FROM manifests WHERE release = ANY(%(ids)b::bigint[]))),
     unlisted AS (DELETE FROM par2_sets WHERE release IN (SELECT id FROM known))
DELETE FROM fingerprints
 WHERE day BETWEEN (SELECT min(first) / 86400 - 1 FROM condemned) AND (SELECT max(last) / 86400 + 1 FROM condemned)
   AND release IN (SELECT id FROM known);
