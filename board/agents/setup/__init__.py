"""Installing the board into a project: each step is an edit of one file that can be repeated and undone."""
