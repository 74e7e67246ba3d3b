-- Let headers decide again what belongs together, unless something besides a spot has joined it.
WITH freed AS (
    UPDATE releases SET merged = false
     WHERE id = ANY(%(ids)b::bigint[])
       AND NOT EXISTS (SELECT FROM aliases JOIN merges ON merges.release = aliases.id
                        WHERE aliases.release = releases.id AND evidence <> 'spot')
    RETURNING id)
DELETE FROM merges USING aliases WHERE merges.release = aliases.id AND aliases.release = ANY(ARRAY(SELECT id FROM freed));
