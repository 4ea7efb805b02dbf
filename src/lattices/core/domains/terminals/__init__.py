"""Terminals, tmux and processes, and how they link to windows."""
