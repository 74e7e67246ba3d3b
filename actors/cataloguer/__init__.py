"""Gives releases their category, their terms for search, and their place in RSS feeds."""
