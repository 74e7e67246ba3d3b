WITH old AS (DELETE FROM tails WHERE group_name = %(group)s)
INSERT INTO ranges (group_name, lane, next, last) VALUES (%(group)s, 'tail', %(next)s, %(next)s - 1);
