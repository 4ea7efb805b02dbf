"""Answering agents, beside Pad-Lattice."""
