UPDATE spot_groups SET back = %(back)s, next = %(next)s
 WHERE name = %(group)s AND ARRAY[back, next] = %(before)b::bigint[];
