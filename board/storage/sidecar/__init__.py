"""The SQLite file beside the board. Outside this package, it is reached only through `records.Sidecar`."""
