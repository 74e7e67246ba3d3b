-- What must be out of the way while rows are loaded, in order, and the statements that lift it and put it back.
-- Triggers would add rows that the backup holds already. Foreign keys and indexes are far faster made afterwards.
WITH loaded AS (SELECT quote_ident(name)::regclass AS id FROM unnest(%(tables)s::text[]) AS name)
SELECT 1 AS step, format('ALTER TABLE %%s DISABLE TRIGGER USER', id) AS lift,
       format('ALTER TABLE %%s ENABLE TRIGGER USER', id) AS put_back
  FROM loaded
UNION ALL
SELECT 2, format('ALTER TABLE %%s DROP CONSTRAINT %%I', id, conname),
       format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', id, conname, pg_get_constraintdef(oid))
  FROM loaded JOIN pg_constraint ON conrelid = id AND contype = 'f'
UNION ALL
SELECT 3, format('DROP INDEX %%s', indexrelid::regclass), pg_get_indexdef(indexrelid)
  FROM loaded JOIN pg_index ON indrelid = id AND NOT indisunique AND NOT indisexclusion
 ORDER BY step;
