"""The SQLite file beside the board. Outside this package, nothing sees a connection or a table."""
