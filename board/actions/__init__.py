"""What the commands and hooks do. All decisions are made here."""
