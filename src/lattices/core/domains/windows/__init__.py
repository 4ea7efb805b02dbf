"""Finding, placing and focusing windows."""
