SELECT terms, floor, back, next, high FROM spot_groups WHERE name = %(group)s;
