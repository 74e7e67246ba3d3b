-- Have the ladder look at those of the releases that are ripe or settled. The others get their turn when they settle.
INSERT INTO reviews
SELECT first, id FROM releases
 WHERE id = ANY(%(ids)b::bigint[]) AND rule = '' AND (settled OR id = ANY(%(ripe)b::bigint[]))
    ON CONFLICT DO NOTHING;
