"""The HTTP server: the Newznab API, metrics and the health check."""
