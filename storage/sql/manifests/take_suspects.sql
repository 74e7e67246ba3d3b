-- Take all the ready suspects of some manifests.
DELETE FROM suspects
 USING (SELECT * FROM ready_suspects ORDER BY manifest FETCH FIRST (%(limit)s) ROWS WITH TIES) AS ready
 WHERE (suspects.manifest, release) = (ready.manifest, noted)
RETURNING ready.manifest, own, other;
