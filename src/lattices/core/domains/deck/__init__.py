"""A cockpit for a tablet: what it shows, what it can do, and pairing it."""
