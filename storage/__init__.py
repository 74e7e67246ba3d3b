"""PostgreSQL and the formats that outlive a process."""
