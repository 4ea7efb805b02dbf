"""Every verb through every surface, from the cases in tests/every_verb."""
