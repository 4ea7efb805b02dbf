"""The screen map."""
