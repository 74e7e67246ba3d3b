SELECT setval(quote_ident(name), value) FROM unnest(%(names)s::text[], %(values)s::bigint[]) AS saved (name, value);
