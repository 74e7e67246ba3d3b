-- Give spots their outcome, and move them in the tally.
WITH changes AS (
    SELECT id, spots.outcome AS before, found.outcome AS after
      FROM unnest(%(ids)b::bigint[], %(outcomes)s::text[]) AS found (id, outcome) JOIN spots USING (id)),
concluded AS (UPDATE spots SET outcome = after, message_id = '', title = '' FROM changes WHERE spots.id = changes.id)
INSERT INTO spot_tallies
SELECT outcome, sum(step) FROM changes, LATERAL (VALUES (before, -1), (after, 1)) AS moves (outcome, step)
 GROUP BY outcome
    ON CONFLICT (outcome) DO UPDATE SET spots = spot_tallies.spots + excluded.spots;
