"""The work. An actor is a thin shell; its rules are plain functions beside it."""
