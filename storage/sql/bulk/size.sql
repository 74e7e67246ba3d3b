SELECT coalesce(sum(pg_table_size(quote_ident(name))), 0)::bigint AS bytes FROM unnest(%(tables)s::text[]) AS name;
