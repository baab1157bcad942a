"""Starting, checking, mending, sharing and closing a board."""
