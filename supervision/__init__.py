"""Supervised actors on greenlets. Nothing here knows of Usenet."""
