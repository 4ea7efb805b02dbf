"""Action: pixels, and everything else too heavy or too fragile for the daemon."""
