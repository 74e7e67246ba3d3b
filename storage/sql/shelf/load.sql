SELECT releases.id, context, merged, pieces.id AS piece, outline
  FROM releases JOIN pieces ON pieces.release = releases.id
 WHERE releases.id = ANY(%(ids)b::bigint[])
 ORDER BY releases.id, pieces.id;
