-- An import's name also takes the place of a title that was read from subjects.
UPDATE releases SET title = name
 WHERE id = ANY(%(ids)b::bigint[]) AND named_by = 'import' AND readable AND title <> name;
