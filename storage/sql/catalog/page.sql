SELECT id, segments FROM releases WHERE id > %(after)s AND state = ANY(%(states)s) ORDER BY id LIMIT 1000;
