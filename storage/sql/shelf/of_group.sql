-- A page of a group's releases. Those that only an NZB brought have no links, and are not for the rules to judge.
SELECT id FROM releases
 WHERE id > %(after)s AND %(group)s = ANY(groups) AND EXISTS (SELECT FROM links WHERE release = releases.id)
 ORDER BY id LIMIT %(limit)s;
