UPDATE feeds SET holder = NULL WHERE holder = %(process)s;
