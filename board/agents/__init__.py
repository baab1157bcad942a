"""The front ends for coding agents: the hooks and the MCP server. They translate, and the actions decide."""
