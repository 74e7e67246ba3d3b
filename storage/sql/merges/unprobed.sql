-- Whether an unnamed release that was posted near one of these times has yet to be probed.
SELECT EXISTS (
    SELECT FROM unnest(%(times)b::bigint[]) AS moment
     WHERE EXISTS (SELECT FROM reviews WHERE posted BETWEEN moment - %(near)s AND moment + %(near)s)
        OR EXISTS (SELECT FROM candidates
                    WHERE provider = ANY(ARRAY[0, 1, 2, 3]) AND tier = ANY(%(tiers)s::smallint[])
                      AND posted BETWEEN moment - %(near)s AND moment + %(near)s)) AS unprobed;
