-- History that has read back past what is being deleted has only older posts to bring.
DELETE FROM ranges USING lanes
 WHERE (lanes.group_name, lanes.lane) = (ranges.group_name, ranges.lane) AND lanes.lane = 'history' AND holes IS NULL
   AND frontier BETWEEN 1 AND %(horizon)s;
