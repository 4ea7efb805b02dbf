"""Layers and groups: whole arrangements of the desk, by name."""
