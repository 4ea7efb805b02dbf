"""Project folders: their file, their dev command, and whether the person trusts them."""
