-- No row back means that another process has surveyed the group meanwhile: roll back.
UPDATE groups
   SET surveys = surveys + 1, surveyed_at = now(), provider = %(provider)s, history_seconds = %(history_seconds)s,
       floor = %(floor)s, anchor_number = %(number)s, anchor_time = %(time)s, anchor_id = %(message_id)s
 WHERE name = %(group)s AND surveys = %(surveys)s
RETURNING name;
