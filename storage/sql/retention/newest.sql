SELECT coalesce(max(first), 0) AS first FROM releases;
