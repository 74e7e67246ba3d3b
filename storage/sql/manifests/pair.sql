-- Suspect the releases of other manifests that begin a file with the same article. Only those links have no days.
INSERT INTO suspects
SELECT own.manifest, other.release
  FROM manifest_links AS own,
       LATERAL (SELECT release FROM manifest_links JOIN manifests ON id = manifest
                 WHERE key = own.key AND manifest <> own.manifest LIMIT %(most)s) AS other
 WHERE own.manifest = ANY(%(ids)b::bigint[]) AND lower_inf(own.days)
    ON CONFLICT DO NOTHING;
