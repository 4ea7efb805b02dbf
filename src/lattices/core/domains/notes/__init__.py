"""Notes, which are Markdown files, and the pins that show them."""
