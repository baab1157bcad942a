"""Running git, and reading what it knows of a worktree."""
