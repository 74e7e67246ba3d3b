WITH divided AS (DELETE FROM pieces WHERE id = ANY(%(divided)b::bigint[]))
UPDATE pieces SET release = moved.release
  FROM unnest(%(pieces)b::bigint[], %(releases)b::bigint[]) AS moved (piece, release)
 WHERE pieces.id = moved.piece;
