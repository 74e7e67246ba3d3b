DELETE FROM ranges WHERE id = %(range)s AND next > last AND (lane = 'history' OR holes IS NOT NULL);
