"""HTTP and MCP, both served from one registry of tools."""
