-- Whether anything is left for the ladder, for each provider's lanes, and for the merger.
SELECT EXISTS (SELECT FROM reviews) OR EXISTS (SELECT FROM claims) AS unreviewed,
       ARRAY(SELECT n FROM generate_series(0, 15) AS n
              WHERE (SELECT min(tier) FROM candidates WHERE provider = n) IS NOT NULL) AS providers,
       EXISTS (SELECT FROM par2_sets WHERE due_since IS NOT NULL) AS unmerged;
