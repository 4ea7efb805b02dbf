"""What the domains share of this machine: files, programs, the login environment, settings and helpers."""
