"""The browser, MCP against MCP. Every contender drives the same Chromium binary."""
