-- Empty the queue, forget the verdicts, and have the ladder look at every release again. The cache stays.
TRUNCATE candidates, claims, signatures;
INSERT INTO reviews SELECT first, id FROM releases WHERE state <> 'garbage' ON CONFLICT DO NOTHING;
