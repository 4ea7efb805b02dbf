"""Benchmarks: a folder per area, whose modules each have a `run(bench)`."""
