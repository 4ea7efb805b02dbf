"""The command palette and the screen map: what the daemon gives them, and does for them."""
