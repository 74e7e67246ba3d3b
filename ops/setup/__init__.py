"""What `init` and `doctor` know: which groups to suggest, what they will cost, and what can be wrong."""
