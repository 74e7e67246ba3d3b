-- Take back the candidates that were passed to a provider which no longer probes.
UPDATE candidates SET provider = %(first)s
 WHERE provider IN (SELECT n FROM generate_series(0, 15) AS n WHERE n <> ALL(%(providers)s::integer[]));
