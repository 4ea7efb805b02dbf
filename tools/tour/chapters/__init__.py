"""The tour's chapters."""
