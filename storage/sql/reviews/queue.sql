-- Make these the candidates of the reviewed releases: add the new ones, and withdraw those no longer wanted.
WITH wanted AS (SELECT * FROM json_populate_recordset(NULL::candidates, %(candidates)s::json)),
withdrawn AS (
    DELETE FROM candidates
     WHERE ctid = ANY(ARRAY(
        SELECT queued.ctid
          FROM unnest(%(posted)b::bigint[], %(releases)b::bigint[]) AS reviewed (posted, release),
               LATERAL (SELECT ctid, release, key FROM candidates
                         WHERE (posted, release) = (reviewed.posted, reviewed.release) OFFSET 0) AS queued
         WHERE (queued.release, queued.key) NOT IN (SELECT release, key FROM wanted))))
INSERT INTO candidates (posted, release, key, signature, time, provider, tier, is_tail, message_ids)
SELECT posted, release, key, signature, time, %(provider)s, tier, is_tail, message_ids FROM wanted
    ON CONFLICT (posted, release, key) DO UPDATE SET tier = excluded.tier WHERE candidates.tier <> excluded.tier;
