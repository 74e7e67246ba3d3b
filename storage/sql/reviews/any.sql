SELECT EXISTS (SELECT FROM claims WHERE expires_at IS NULL) OR (SELECT max(posted) FROM reviews) IS NOT NULL AS due;
