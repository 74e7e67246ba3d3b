-- Those of the spots that still stand, although a moderator, or in time their own poster, has disposed of them.
SELECT id FROM spots
 WHERE id = ANY(%(ids)b::bigint[]) AND outcome IN ('waiting', 'released')
   AND EXISTS (SELECT FROM disposals
                WHERE spot = id AND (signer = 0 OR (signer = spots.signer AND time <= spots.time + %(seconds)s)));
