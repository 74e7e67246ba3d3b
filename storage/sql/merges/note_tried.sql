UPDATE par2_sets SET tried_at = now(), due_since = CASE WHEN id = ANY(%(postponed)b::bigint[]) THEN due_since END
 WHERE id = ANY(%(ids)b::bigint[]);
