"""Runs: the trace and the files of one piece of work."""
