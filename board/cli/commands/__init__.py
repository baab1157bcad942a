"""A file for each group of commands, with a function for each. Only the group that runs is loaded."""
