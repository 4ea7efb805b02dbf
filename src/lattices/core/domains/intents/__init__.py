"""Saying what is wanted, as an intent with slots or in plain words."""
