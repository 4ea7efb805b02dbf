"""Calling the person back when an agent waits, has finished or has failed."""
