"""Reads a markdown plan: its tasks, their order and their paths."""
