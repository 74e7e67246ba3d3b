UPDATE spot_groups SET high = %(high)s, polled_at = now() WHERE name = %(group)s;
