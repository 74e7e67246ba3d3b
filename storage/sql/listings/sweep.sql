-- Queue every release, newest first.
INSERT INTO unlabelled SELECT id, false FROM releases ORDER BY first DESC;
