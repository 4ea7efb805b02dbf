"""Reviewing what an agent has done: its card, with the proof and its live desktop."""
