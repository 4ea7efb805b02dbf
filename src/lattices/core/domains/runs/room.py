"""Keeping runs within their share of the disk."""

import asyncio
import contextlib
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from typing import Annotated

import msgspec

from lattices.core.api import LatticesError
from lattices.core.domains.runs.folders import MANIFEST, newest_first
from lattices.core.host.settings import Setting, Settings
from lattices.core.link import home

MOST_MEGABYTES = Setting[float](
    "runs.maxMegabytes",
    Annotated[float, msgspec.Meta(gt=0, le=1e9)],
    1000,
    "The disk space for runs. The oldest are removed past it, and one recording may take half.",
)
MOST_RUNS = Setting[int]("runs.keep", Annotated[int, msgspec.Meta(ge=1)], 200, "How many runs are kept.")
_ADDED_BETWEEN_PRUNINGS = 100


class Room:
    def __init__(self, settings: Settings, open_runs: Callable[[], list[str]]) -> None:
        self._settings = settings
        self._open_runs = open_runs
        self._in_use: list[str] = []
        #: False while the runs that cannot be removed are over the limit by themselves.
        self.left = True
        self._added = 0
        self._pruning: asyncio.Task[None] | None = None
        self._prune_again = False

    @contextlib.contextmanager
    def kept(self, id: str) -> Iterator[None]:
        """While a large file is written into a run."""
        self._in_use.append(id)
        try:
            yield
        finally:
            self._in_use.remove(id)
            self.make(sparing=id)

    def grew(self) -> None:
        """A step or a small file was added."""
        self._added += 1
        if not self._added % _ADDED_BETWEEN_PRUNINGS:
            self.make()

    def make(self, sparing: str = "") -> None:
        """Remove the oldest runs that are over the limits, in the background."""

        async def until_done() -> None:
            while self._prune_again:
                self._prune_again = False
                with contextlib.suppress(LatticesError, OSError):
                    limits = self._settings.get(MOST_RUNS), self._settings.get(MOST_MEGABYTES) * 1e6
                    spare = {sparing, *self._in_use, *self._open_runs()}
                    self.left = await asyncio.to_thread(_prune, newest_first(), *limits, spare)

        self._prune_again = True
        if not self._pruning or self._pruning.done():
            self._pruning = asyncio.create_task(until_done())


def _prune(names: list[str], most_runs: int, most_bytes: float, spare: Collection[str]) -> bool:
    """Remove runs past either limit: the empty, then the oldest. False when the spared are too large alone."""
    sizes = {name: _size(home.path("runs", name)) for name in names}
    for name in sorted((each for each in reversed(sizes) if each not in spare), key=_holds_anything):
        if len(sizes) > most_runs or sum(sizes.values()) > most_bytes:
            shutil.rmtree(home.path("runs", name), ignore_errors=True)
            del sizes[name]
    return sum(sizes.values()) <= most_bytes


def _holds_anything(name: str) -> bool:
    return os.listdir(home.path("runs", name)) != [MANIFEST]


def _size(folder: str) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total
