"""The board on disk: its file, the transaction that writes it, its archives, its sidecar and the settings."""
