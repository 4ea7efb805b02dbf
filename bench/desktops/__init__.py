"""Each desktop beside our own times on X11, and beside its own tools."""
