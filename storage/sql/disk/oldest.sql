SELECT free_bytes, extract(epoch FROM now() - sampled_at)::float AS age FROM disk_samples ORDER BY sampled_at LIMIT 1;
