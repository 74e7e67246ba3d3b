-- A claim lasts as long as its process.
UPDATE spots SET holder = %(process)s
 WHERE id = ANY(ARRAY(
    SELECT id FROM spots
     WHERE outcome = 'waiting' AND due_at <= now()
       AND (holder IS NULL OR holder = %(process)s OR holder NOT IN (SELECT id FROM live_processes))
     ORDER BY time DESC LIMIT %(limit)s FOR UPDATE SKIP LOCKED))
RETURNING id, outcome, message_id, time, signer, title, category, place, tries;
