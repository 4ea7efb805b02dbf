"""Showing things to the person."""
