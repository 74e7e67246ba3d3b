-- Make garbage of releases, which `shelf/delete` then removes.
UPDATE releases SET rule = 'withdrawn' WHERE id = ANY(%(ids)b::bigint[]);
