"""What the daemon and its helpers have logged."""

import asyncio
import logging
import re
from pathlib import Path
from typing import Literal

from lattices.core.api import Count, Model, verb
from lattices.core.link import home

_ENTRY = re.compile(r"^(\d{4}-\d\d-\d\d [\d:]+),(\d+) ([A-Z]+) (.*(?:\n(?!\d{4}-\d\d-\d\d ).*)*)", re.MULTILINE)


class LogEntry(Model):
    time: str
    level: str
    source: str
    message: str


class Log(Model):
    entries: list[LogEntry]

    def __str__(self) -> str:
        return "\n".join(f"{each.time}  {each.source}  {each.level:<7}  {each.message}" for each in self.entries)


def _read(least: int) -> list[LogEntry]:
    levels = logging.getLevelNamesMapping()
    entries = [
        LogEntry(f"{time}.{millis}", level.lower(), path.name.partition(".")[0], message.rstrip())
        for path in Path(home.path("log")).glob("*.log*")
        for time, millis, level, message in _ENTRY.findall(path.read_text("utf-8", "replace"))
        if levels.get(level, least) >= least
    ]
    return sorted(entries, key=lambda each: each.time)


@verb("diagnostics.list", listing="rare")
async def list_entries(limit: Count = 50, level: Literal["info", "warning", "error"] = "info") -> Log:
    """Read the latest log entries of the daemon and its helpers, after a call failed unexpectedly.

    limit: How many, counted back from the newest.
    level: The least serious level to show.

    $ lattices diagnostics list --level error
    """
    return Log((await asyncio.to_thread(_read, logging.getLevelNamesMapping()[level.upper()]))[-limit:])
