INSERT INTO signatures (id, label, probes, bytes, hits)
SELECT id, label, sum(probes), sum(bytes), sum(hits) FROM json_populate_recordset(NULL::signatures, %(signatures)s::json)
 GROUP BY id, label
    ON CONFLICT (id) DO UPDATE
   SET (probes, bytes, hits)
     = (signatures.probes + excluded.probes, signatures.bytes + excluded.bytes, signatures.hits + excluded.hits);
