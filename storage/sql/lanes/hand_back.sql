UPDATE lanes SET holder = NULL WHERE group_name = %(group)s AND lane = %(lane)s AND token = %(token)s;
