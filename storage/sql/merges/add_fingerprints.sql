-- Note the files that releases hold. The par2 sets that describe a new one are due for the merger.
WITH added AS (
    INSERT INTO fingerprints (fingerprint, probe, variant, time, release, day)
    SELECT fingerprint, probe, variant, time, release, time / 86400
      FROM json_populate_recordset(NULL::fingerprints, %(fingerprints)s::json)
        ON CONFLICT DO NOTHING
    RETURNING fingerprint, day)
UPDATE par2_sets SET due_since = now()
 WHERE due_since IS NULL AND id = ANY(ARRAY(
    SELECT par2_set
      FROM added, generate_series(-2, 2) AS apart,
           LATERAL (SELECT par2_set FROM par2_files
                     WHERE (day, fingerprint) = (added.day + apart, added.fingerprint) OFFSET 0) AS describing));
