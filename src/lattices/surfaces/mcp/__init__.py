"""`lattices mcp`: a stdio router over generated toolsets. The daemon does the work and shapes the results."""
