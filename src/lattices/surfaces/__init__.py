"""The projections of the API: the CLI, the MCP server and the SDK."""
