"""Showing records: as plain text for agents, in colour, in the live view, and as a report."""
