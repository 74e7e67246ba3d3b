UPDATE releases
   SET (name, named_by, fragment, findings, found_words, settled, complete)
     = (found.name, found.named_by, found.fragment, found.findings, found.words,
        settled OR found.whole, complete OR found.whole)
  FROM json_to_recordset(%(records)s::json)
    AS found (id bigint, name text, named_by text, fragment boolean, findings jsonb, words tsvector, whole boolean)
 WHERE releases.id = found.id;
