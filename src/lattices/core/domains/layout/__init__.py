"""Arranging several windows at once."""
