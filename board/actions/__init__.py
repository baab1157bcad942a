"""One module per use of the board: storage and state put together."""
