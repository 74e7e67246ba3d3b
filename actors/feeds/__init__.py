"""Release feeds: a clerk claims and records, pollers fetch, and a namer gives releases the announced names."""
