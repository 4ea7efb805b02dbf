"""Plain words: how many are understood, and how fast."""
