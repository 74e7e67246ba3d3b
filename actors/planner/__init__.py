"""Deciding what to read: the groups, their tails, and their history in blocks."""
