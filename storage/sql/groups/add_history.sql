-- Until its newest block is read, history vouches for nothing that was posted before now.
WITH lane AS (
    UPDATE lanes SET frontier = extract(epoch FROM now()) - 600 WHERE group_name = %(group)s AND lane = 'history')
INSERT INTO ranges (group_name, lane, next, last)
SELECT %(group)s, 'history', * FROM unnest(%(firsts)s::bigint[], %(lasts)s::bigint[]);
