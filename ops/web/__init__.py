"""The HTTP server: the Newznab API, the pages, metrics and the health check."""
