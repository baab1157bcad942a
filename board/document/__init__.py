"""Turns a board's text into records, and records into text. Uses no disk, clock or git."""
