"""Letting other machines in without SSH: the gateway, pairing with it, and grants."""
