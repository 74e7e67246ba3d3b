SELECT count(*) FROM releases;
