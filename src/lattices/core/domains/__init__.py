"""The verbs: one module or package per domain. The daemon imports each at its first use. None imports much."""

import importlib
import pkgutil


def load() -> None:
    """Import every domain, which declares its verbs, jobs, events and settings."""
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
