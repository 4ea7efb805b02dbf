"""Blink: everything that is drawn on a screen."""
