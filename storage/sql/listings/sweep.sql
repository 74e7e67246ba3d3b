-- Queue every release, newest first.
INSERT INTO unlabelled
SELECT id, false FROM releases WHERE NOT EXISTS (SELECT FROM unlabelled WHERE release = id) ORDER BY first DESC;
