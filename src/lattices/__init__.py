"""One API, `lattices.<domain>.<verb>`, for a desktop that a person and their agents share.

import lattices

for window in lattices.windows.list().windows:
    print(window.app, window.title)
"""

__version__ = "0.2.0"


# Every CLI call imports this package, so the SDK loads on first use. Editors read __init__.pyi.
def __getattr__(name: str) -> object:
    if name.startswith("_") or name in ("core", "surfaces"):
        raise AttributeError(name)
    from importlib import import_module

    if name in ("aio", "types"):
        return import_module(f"lattices.{name}")
    return import_module("lattices.surfaces.sdk.blocking").exported(name)
