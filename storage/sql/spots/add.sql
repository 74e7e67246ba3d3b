-- Numbers compare only within a survey, so a spot comes after all that earlier surveys found.
WITH remembered AS (
    INSERT INTO disposals SELECT * FROM json_populate_recordset(NULL::disposals, %(disposals)s::json)
        ON CONFLICT DO NOTHING),
added AS (
    INSERT INTO spots (id, outcome, message_id, time, signer, title, category, place)
    SELECT id, outcome, message_id, time, signer, title, category,
           ((SELECT coalesce(sum(surveys), 0) FROM spot_groups) << 48) | place
      FROM json_populate_recordset(NULL::spots, %(spots)s::json)
        ON CONFLICT DO NOTHING
    RETURNING outcome),
counted AS (
    INSERT INTO spot_tallies SELECT outcome, count(*) FROM added GROUP BY outcome
        ON CONFLICT (outcome) DO UPDATE SET spots = spot_tallies.spots + excluded.spots)
SELECT outcome FROM added;
