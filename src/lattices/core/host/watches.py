"""Hearing of writes to files, and of keys typed into terminals, without polling."""

import asyncio
import contextlib
import fcntl
import os
import signal
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from lattices.core.api import Service
from lattices.core.host.files import open_terminal

if TYPE_CHECKING:
    from asyncinotify import Inotify, Watch


class Watches(Service):
    def __init__(self) -> None:
        self._inotify: Inotify | None = None
        self._readers: dict[Watch, list[Callable[[], None]]] = {}
        self._typists: dict[int, list[Callable[[], None]]] = {}

    @contextlib.contextmanager
    def writes(self, path: str, changed: Callable[[], None], *, folder: bool = False) -> Iterator[None]:
        """Call back whenever a file is written in place or, for a folder, one of its files is saved or removed."""
        from asyncinotify import Inotify, Mask

        if not self._inotify:
            self._inotify = Inotify()
            self._reading = asyncio.create_task(self._read(self._inotify))
        watch = self._inotify.add_watch(path, Mask.CLOSE_WRITE | Mask.MOVED_TO | Mask.DELETE if folder else Mask.MODIFY)
        self._readers.setdefault(watch, []).append(changed)
        try:
            yield
        finally:
            self._readers[watch].remove(changed)
            if not self._readers[watch]:
                del self._readers[watch]
                with contextlib.suppress(OSError):  # the file has gone, and its watch with it
                    self._inotify.rm_watch(watch)

    @contextlib.contextmanager
    def keys(self, tty: str, typed: Callable[[], None], by: int = signal.SIGURG) -> Iterator[None]:
        """Call back when input reaches this terminal, or another that is watched `by` the same signal.

        Nothing is read from it. inotify is silent about devices, so the terminal sends us the signal, which must be
        one that is ignored by default.
        """
        typists = self._typists.setdefault(by, [])
        asyncio.get_running_loop().add_signal_handler(by, self._tell_typists, by)
        with open_terminal(tty) as terminal:
            fcntl.fcntl(terminal, fcntl.F_SETSIG, by)
            fcntl.fcntl(terminal, fcntl.F_SETOWN, os.getpid())
            fcntl.fcntl(terminal, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
            typists.append(typed)
            try:
                yield
            finally:
                typists.remove(typed)

    def _tell_typists(self, by: int) -> None:
        for typed in list(self._typists[by]):
            typed()

    async def _read(self, inotify: "Inotify") -> None:
        async for event in inotify:
            for changed in self._readers.get(event.watch, ()) if event.watch else ():
                asyncio.get_running_loop().call_soon(changed)
