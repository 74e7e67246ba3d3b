"""One function for each command, named after it."""
