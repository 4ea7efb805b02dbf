"""The audit log: who paired, came, called what and was refused. Parameters and results are never in it."""

import logging
from collections import deque
from datetime import UTC, datetime
from functools import cached_property
from logging.handlers import RotatingFileHandler
from pathlib import Path

import msgspec

from lattices.core.api import Model, Service
from lattices.core.link import home

_FILE_BYTES = 8 << 20
_OLDER_FILES = 4


class AuditEntry(Model):
    """`what` is invited, paired, turnedAway, connected, called, refused, granted or revoked."""

    columns = "time what name address detail agent"

    version: int
    time: str
    what: str
    detail: str = ""
    device: str = ""
    name: str = ""
    address: str = ""
    agent: str | None = None


class Audit(Service):
    def __init__(self) -> None:
        self.path = Path(home.path("log", "audit.jsonl"))

    @cached_property
    def _file(self) -> logging.Handler:
        self.path.touch(0o600)
        return RotatingFileHandler(self.path, "a", _FILE_BYTES, _OLDER_FILES, "utf-8")

    def note(
        self, what: str, detail: str = "", device: str = "", name: str = "", address: str = "", agent: str | None = None
    ) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        line = msgspec.json.encode(AuditEntry(1, now, what, detail, device, name, address, agent))
        self._file.handle(logging.makeLogRecord({"msg": line.decode()}))

    def latest(self, most: int, client: str | None) -> list[AuditEntry]:
        """Oldest first."""
        found: list[AuditEntry] = []
        for path in filter(Path.exists, (self.path, *(Path(f"{self.path}.{n + 1}") for n in range(_OLDER_FILES)))):
            if len(found) < most:
                with path.open("rb") as lines:
                    entries = (each for each in map(_read, lines) if each)
                    theirs = (each for each in entries if client in (None, each.device, each.name))
                    found[:0] = deque(theirs, most - len(found))
        return found


def _read(line: bytes) -> AuditEntry | None:
    try:
        return msgspec.json.decode(line, type=AuditEntry)
    except ValueError:  # cut short by a full disk
        return None
