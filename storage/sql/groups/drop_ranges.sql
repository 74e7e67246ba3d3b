-- Drop all of a group's ranges if its numbers have changed, else the history that lies below its floor.
WITH dropped AS (
    DELETE FROM ranges WHERE group_name = %(group)s AND (%(afresh)s OR (lane = 'history' AND last < %(floor)s)))
UPDATE ranges SET next = %(floor)s
 WHERE group_name = %(group)s AND NOT %(afresh)s AND lane = 'history' AND next < %(floor)s AND last >= %(floor)s;
