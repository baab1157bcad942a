"""Arriving, leaving, and seeing who is here and what has happened."""
