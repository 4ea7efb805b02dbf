"""The end of a turn that no daemon was there to hear, as between an old one and its successor.

The hook leaves it in a file. Without that, the launcher would tell the next daemon that its agent still runs.
"""

import os

from lattices.core.link import home


def _path(session: str) -> str:
    return home.path("run", f"missed-{session.encode(errors='replace')[:100].hex()}")


def leave(session: str, event: bytes) -> None:
    draft = f"{_path(session)}.{os.getpid()}"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(event)
    os.replace(draft, _path(session))


def take(session: str) -> bytes | None:
    try:
        with open(_path(session), "rb") as file:
            os.unlink(file.name)
            return file.read()
    except FileNotFoundError:
        return None
