"""Saving what is on the screen. The daemon decides what and where; Action reads the pixels."""
