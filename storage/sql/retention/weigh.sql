-- What the releases would take in fresh tables. Files say nothing about that: they do not shrink when rows are deleted.
-- A large table is judged by a sample of its pages, the same each time, so that chance does not keep deleting.
WITH shares AS (
    SELECT least(1, %(sample_bytes)s / (pg_relation_size('releases') + 1.0))::float AS of_releases,
           least(1, %(sample_bytes)s / (pg_relation_size('pieces') + 1.0))::float AS of_pieces,
           least(1, %(sample_bytes)s / (pg_relation_size('links') + 1.0))::float AS of_links,
           least(1, %(sample_bytes)s / (pg_relation_size('manifest_links') + 1.0))::float AS of_awaited)
SELECT (SELECT count(*) * %(release_bytes)s / of_releases
          FROM releases TABLESAMPLE SYSTEM (100 * of_releases) REPEATABLE (0))
     + (SELECT coalesce(sum(piece_weight(outline, segments)), 0) / of_pieces
          FROM pieces TABLESAMPLE SYSTEM (100 * of_pieces) REPEATABLE (0))
     + (SELECT count(*) * %(link_bytes)s / of_links
          FROM links TABLESAMPLE SYSTEM (100 * of_links) REPEATABLE (0))
     + (SELECT count(*) * %(link_bytes)s / of_awaited
          FROM manifest_links TABLESAMPLE SYSTEM (100 * of_awaited) REPEATABLE (0)) AS bytes
  FROM shares;
