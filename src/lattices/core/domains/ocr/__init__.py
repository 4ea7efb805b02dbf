"""Screen memory: an index of the text that windows have shown."""
