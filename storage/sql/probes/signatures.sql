SELECT id, label, probes, bytes, hits, extract(epoch FROM now() - since)::float AS age
  FROM signatures WHERE probes >= %(probes)s ORDER BY probes DESC;
