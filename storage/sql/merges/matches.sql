-- The files within reach that a set describes, each with its release, and the nearest set of a third release that
-- describes it as well.
WITH holders AS (
    SELECT held.fingerprint, variant, time, coalesce(aliases.release, held.release) AS release
      FROM par2_files AS described
     CROSS JOIN generate_series(-2, 2) AS apart
     CROSS JOIN LATERAL (SELECT * FROM fingerprints
                          WHERE (day, fingerprint) = (described.day + apart, described.fingerprint)
                            AND abs(time - %(time)s) <= %(reach)s
                          ORDER BY abs(time - %(time)s) LIMIT 1000) AS held
      LEFT JOIN aliases ON aliases.id = held.release
     WHERE par2_set = %(set)s)
SELECT fingerprint, variant, holders.time, releases.id, releases.poster,
       releases.readable OR coalesce(releases.named_by IN ('spot', 'import'), false), releases.files,
       (SELECT min(abs(rival.time - holders.time))
          FROM generate_series(-2, 2) AS apart
         CROSS JOIN LATERAL (SELECT par2_set FROM par2_files
                              WHERE (day, fingerprint) = ((holders.time / 86400)::integer + apart, holders.fingerprint)
                              LIMIT 100) AS describing
          JOIN par2_sets AS rival ON rival.id = describing.par2_set
          LEFT JOIN aliases ON aliases.id = rival.release
         WHERE coalesce(aliases.release, rival.release) NOT IN (%(release)s, releases.id)) AS rival_seconds
  FROM holders JOIN releases ON releases.id = holders.release
 WHERE releases.rule = '';
