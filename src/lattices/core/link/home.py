"""Where state lives."""

import os


def path(*parts: str) -> str:
    root = os.environ.get("LATTICES_HOME") or "~/.lattices"
    return os.path.join(os.path.abspath(os.path.expanduser(root)), *parts)


def folder(*parts: str) -> str:
    """A folder of the home that only its owner can enter, created if need be."""
    for depth in range(len(parts) + 1):
        os.makedirs(path(*parts[:depth]), mode=0o700, exist_ok=True)
    return path(*parts)


def browser_claims() -> str:
    """Where browsers' claim files are, unless ACTION_BROWSER_SESSION_DIR names another folder."""
    return path("browser", "sessions")
