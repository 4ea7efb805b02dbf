"""Coding agents: their states, their requests, and the person's answers."""
