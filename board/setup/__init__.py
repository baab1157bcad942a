"""Installing the board into a project, and checking that. Each step is an edit of one file that can be undone."""
