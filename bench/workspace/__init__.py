"""Windows, screenshots and sessions, and what the processes cost."""
