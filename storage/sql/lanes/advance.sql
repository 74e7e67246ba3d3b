-- Move the resume point, in the transaction that stores the batch.
-- No row back means that the batch is stored already, or that the lease or the plan has moved on: roll back.
WITH fence AS (
    UPDATE lanes SET frontier = coalesce(%(frontier)s, frontier)
     WHERE group_name = %(group)s AND lane = %(lane)s AND token = %(token)s
    RETURNING token)
UPDATE ranges SET next = %(next)s
 WHERE id = %(range)s AND next = %(previous)s AND EXISTS (SELECT FROM fence)
RETURNING id;
