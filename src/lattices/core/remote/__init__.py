"""Letting another device in: invitations, paired devices, certificates and listening on TCP."""
