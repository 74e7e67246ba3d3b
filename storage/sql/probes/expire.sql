-- Par2 lists and fingerprints go with the pending releases that they could have named. Cached answers last longer.
WITH lists AS (DELETE FROM par2_sets WHERE id IN (
         SELECT id FROM par2_sets WHERE noted_at < now() - make_interval(days => %(days)s) LIMIT %(limit)s)
         RETURNING 1),
     prints AS (DELETE FROM fingerprints WHERE ctid = ANY(ARRAY(
         SELECT ctid FROM fingerprints WHERE noted_on < current_date - %(days)s LIMIT %(limit)s))
         RETURNING 1),
     answers AS (DELETE FROM inspections WHERE ctid = ANY(ARRAY(
         SELECT ctid FROM inspections WHERE probed_on < current_date - %(cache_days)s LIMIT %(limit)s))
         RETURNING 1),
     rare AS (DELETE FROM signatures WHERE probes < 100 AND since < now() - interval '30 days'),
     spent AS (DELETE FROM spending WHERE day < current_date - 30)
SELECT greatest((SELECT count(*) FROM lists), (SELECT count(*) FROM prints), (SELECT count(*) FROM answers)) AS most;
