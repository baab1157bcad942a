"""Text to records and back. No disk, clock or git."""
