-- Insert or update what the headers say. What bodies have shown stays, and a settled release stays settled.
INSERT INTO releases (id, first, last, size, files, file_total, segments, segment_total, context, readable, complete,
                      repairable, settled, title, poster, groups, tool, password, rule, words)
SELECT id, first, last, size, files, file_total, segments, segment_total, context, readable, complete,
       repairable, complete, title, poster, groups, tool, password, rule, words
  FROM json_populate_recordset(NULL::releases, %(releases)s::json)
    ON CONFLICT (id) DO UPDATE
   SET (first, last, size, files, file_total, segments, segment_total, context, readable, complete,
        repairable, settled, title, poster, groups, tool, password, rule, words)
     = (excluded.first, excluded.last, excluded.size, excluded.files, excluded.file_total, excluded.segments,
        excluded.segment_total, excluded.context, excluded.readable, excluded.complete,
        excluded.repairable, releases.settled OR excluded.complete, excluded.title, excluded.poster, excluded.groups,
        excluded.tool, excluded.password, excluded.rule, excluded.words);
