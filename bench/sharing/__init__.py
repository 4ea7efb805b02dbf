"""Leases, stopping an agent, and evidence. These are figures of our own, beside no peer."""
