-- A page of a group's releases.
SELECT id FROM releases WHERE id > %(after)s AND %(group)s = ANY(groups) ORDER BY id LIMIT %(limit)s;
