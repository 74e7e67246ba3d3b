-- The oldest releases that ended before a time, each weighed as in weigh.sql.
WITH old AS (
    SELECT id, first FROM releases WHERE first < %(before)s AND last < %(before)s ORDER BY first LIMIT %(limit)s)
SELECT id, first,
       %(release_bytes)s
       + (SELECT coalesce(sum(piece_weight(outline, segments)), 0)::bigint FROM pieces WHERE release = old.id)
       + (SELECT count(*) * %(link_bytes)s FROM links WHERE release = old.id)
       + (SELECT count(*) * %(link_bytes)s FROM manifests JOIN manifest_links ON manifest = manifests.id
           WHERE release = old.id) AS bytes
  FROM old
 ORDER BY first;
