"""Blink."""
