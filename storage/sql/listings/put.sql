-- A listing that is as it was is not written again.
INSERT INTO listings SELECT * FROM json_populate_recordset(NULL::listings, %(listings)s::json)
    ON CONFLICT (release) DO UPDATE
   SET (posted, announced, size, name_key, category, season, episode, year, locked, awaited, state, quality, terms)
     = (excluded.posted, excluded.announced, excluded.size, excluded.name_key, excluded.category, excluded.season,
        excluded.episode, excluded.year, excluded.locked, excluded.awaited, excluded.state, excluded.quality,
        excluded.terms)
 WHERE listings IS DISTINCT FROM excluded;
