-- Rearranging releases reads before it writes, so only one transaction does it at a time. Readers never wait.
SELECT pg_advisory_xact_lock(hashtext('newsreel shelf'));
