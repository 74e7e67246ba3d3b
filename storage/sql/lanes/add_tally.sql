INSERT INTO tallies (group_name, outcome, articles)
SELECT %(group)s, * FROM unnest(%(outcomes)s::text[], %(counts)s::bigint[])
    ON CONFLICT (group_name, outcome) DO UPDATE SET articles = tallies.articles + excluded.articles;
