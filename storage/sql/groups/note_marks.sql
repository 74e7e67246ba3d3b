-- Store a poll, and let each tail reach the new high mark. A group without marks is missing.
WITH polled AS (
    UPDATE groups
       SET (missing, low, high, polled_at)
         = (marks.low IS NULL, coalesce(marks.low, groups.low), coalesce(marks.high, groups.high), now())
      FROM unnest(%(names)s::text[], %(lows)s::bigint[], %(highs)s::bigint[]) AS marks (name, low, high)
     WHERE groups.name = marks.name
    RETURNING groups.name, groups.high)
UPDATE tails SET last = high FROM polled WHERE group_name = name AND last < high;
