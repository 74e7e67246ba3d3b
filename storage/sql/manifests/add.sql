-- Note new manifests, whose releases are stored already, and the releases that may hold their articles too.
WITH added AS (
    INSERT INTO manifests SELECT * FROM json_populate_recordset(NULL::manifests, %(manifests)s::json) RETURNING release),
settled AS (UPDATE releases SET settled = true, merged = true WHERE id = ANY(ARRAY(SELECT release FROM added))),
awaited AS (
    SELECT key, manifest, day, CASE WHEN day IS NULL THEN '(,)' ELSE int4range(day - %(reach)s, day + %(reach)s, '[]') END AS days
      FROM unnest(%(keys)b::bigint[], %(owners)b::bigint[], %(days)b::integer[]) AS awaited (key, manifest, day)),
linked AS (INSERT INTO manifest_links SELECT key, manifest, days FROM awaited)
INSERT INTO suspects
SELECT manifest, release
  FROM awaited, LATERAL (SELECT release FROM links WHERE key = awaited.key AND days @> links.day
                          ORDER BY abs(links.day - awaited.day) LIMIT %(most)s) AS by_headers
    ON CONFLICT DO NOTHING;
