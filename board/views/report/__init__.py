"""The HTML page of `board report`."""
