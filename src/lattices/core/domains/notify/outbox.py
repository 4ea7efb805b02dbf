"""Notifications that have yet to arrive, a file each, so that the next daemon sends what this one could not."""

import contextlib
import secrets
from pathlib import Path
from typing import Literal

import msgspec

from lattices.core.domains.notify.notifiers import Notification
from lattices.core.host.files import write_atomically
from lattices.core.link import home

FOLDER = "outbox"


class Letter(msgspec.Struct):
    notifier: str
    told: Notification
    #: When it is given up, in seconds since 1970.
    until: float
    id: str = msgspec.field(default_factory=lambda: secrets.token_hex(6))
    version: Literal[1] = 1

    def keep(self) -> None:
        with contextlib.suppress(OSError):  # with a full disk it is still sent
            write_atomically(Path(home.folder(FOLDER), f"{self.id}.json"), msgspec.json.encode(self), durable=False)

    def discard(self) -> None:
        Path(home.path(FOLDER, f"{self.id}.json")).unlink(missing_ok=True)


def left_over() -> list[Letter]:
    letters = []
    for file in Path(home.path(FOLDER)).glob("*.json"):
        try:
            letters.append(msgspec.json.decode(file.read_bytes(), type=Letter))
        except ValueError:  # a power cut caught it
            file.unlink()
    return sorted(letters, key=lambda each: each.until)
