-- Settle the releases that every lane in their groups has read past. Needs the shelf's lock.
WITH reading AS (
    SELECT name,
           CASE WHEN NOT EXISTS (SELECT FROM ranges WHERE group_name = name AND lane = 'history') THEN 0
                ELSE history.frontier + %(margin)s
           END AS read_from,
           CASE WHEN tails.next > tails.last THEN extract(epoch FROM polled_at)
                ELSE tail.frontier - %(margin)s
           END AS read_to
      FROM groups
      JOIN tails ON tails.group_name = name
      JOIN lanes AS tail ON (tail.group_name, tail.lane) = (name, 'tail')
      JOIN lanes AS history ON (history.group_name, history.lane) = (name, 'history')
     WHERE priority IS NOT NULL AND NOT missing),
settled AS (
    UPDATE releases SET settled = true
     WHERE id = ANY(ARRAY(
        SELECT id FROM releases
         WHERE NOT settled AND last < (extract(epoch FROM now()) - %(quiet)s)::bigint
           AND NOT EXISTS (SELECT FROM reading
                            WHERE reading.name = ANY(groups) AND (first < read_from OR last > read_to - %(quiet)s))))
    RETURNING first, id),
-- Its incomplete files may be probed now.
to_review AS (INSERT INTO reviews SELECT * FROM settled ON CONFLICT DO NOTHING)
SELECT count(*) FROM settled;
