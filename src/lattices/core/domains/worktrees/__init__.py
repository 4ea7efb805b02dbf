"""Git worktrees, each with a port and a session of its own."""
