"""Leases, stopping an agent, and evidence. No peer does these, so there are figures and no ratios."""
