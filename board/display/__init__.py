"""Records as plain text, for the command line, hooks and MCP server alike."""
