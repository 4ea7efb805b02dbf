"""Speech out: one queue for every caller, in the Voice helper."""
