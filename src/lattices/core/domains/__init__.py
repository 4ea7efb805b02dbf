"""The verbs: one module or package per domain. The daemon loads them all, so they import nothing heavy."""

import importlib
import pkgutil


def load() -> None:
    """Import every domain, which declares its verbs, jobs, events and settings."""
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
