-- Give releases a feed's name, or take it back, with its words. Needs the shelf's lock.
UPDATE releases
   SET name = renamed.name, named_by = CASE WHEN renamed.name IS NOT NULL THEN 'feed' END, fragment = false,
       found_words = ts_delete(found_words, old_words) || array_to_tsvector(renamed.words)
  FROM json_to_recordset(%(renamings)s::json) AS renamed (id bigint, name text, words text[], old_words text[])
 WHERE releases.id = renamed.id;
