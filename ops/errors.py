class Problem(Exception):
    """Ends a command with one line that names the cause."""
