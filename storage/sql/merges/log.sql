-- What was merged into a release, or into one that has since been merged into it.
SELECT merges.release, files, title, evidence, extract(epoch FROM merged_at)::bigint AS time
  FROM aliases JOIN merges ON merges.release = aliases.id
 WHERE aliases.release = %(id)s
 ORDER BY merged_at, title;
