"""Desktops: the person's own and the hidden ones."""
