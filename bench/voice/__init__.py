"""Speaking and listening, through a real sound server."""
