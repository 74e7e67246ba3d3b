-- Enough of the oldest pending releases to make room for the last minute's twice over.
SELECT id FROM releases WHERE state = 'pending' ORDER BY indexed_at
 LIMIT 20 + 2 * (SELECT count(*) FROM (SELECT FROM releases
                                        WHERE state = 'pending' AND indexed_at > now() - interval '1 min'
                                        LIMIT 1000) AS recent);
