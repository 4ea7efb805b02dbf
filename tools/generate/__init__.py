"""Generates the SDK, the MCP toolsets, the CLI's verbs and the reference from the catalogue."""
