"""What people touch: the command line, the configuration, the web server and the wiring of the actors."""
