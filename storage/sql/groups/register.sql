-- Make these the indexed groups, in this order. Others keep their place in case they return.
WITH wanted AS (SELECT * FROM unnest(%(names)s::text[]) WITH ORDINALITY AS wanted (name, priority)),
     dropped AS (UPDATE groups SET priority = NULL WHERE priority IS NOT NULL AND name <> ALL(%(names)s::text[])),
     indexed AS (
         INSERT INTO groups (name, priority) SELECT name, priority FROM wanted
             ON CONFLICT (name) DO UPDATE SET priority = excluded.priority
         RETURNING name)
INSERT INTO lanes (group_name, lane) SELECT name, unnest(ARRAY['tail', 'history']) FROM indexed
    ON CONFLICT DO NOTHING;
