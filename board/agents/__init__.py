"""Front ends for coding agents: hooks, the MCP server and setup. They translate, and the library decides."""
