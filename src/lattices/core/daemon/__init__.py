"""The daemon: every domain, and the halves of the CLI and MCP that run beside them."""
