SELECT id FROM feeds WHERE holder = %(process)s;
