-- Wait for any other cataloguer. Newer rules start a sweep of all releases.
SELECT CASE WHEN version < %(version)s THEN -1 ELSE swept_to END AS swept_to, announced, late_since, late
  FROM labelling FOR UPDATE;
