"""The person's own pointer: finding it, summoning it, and its shortcuts."""
