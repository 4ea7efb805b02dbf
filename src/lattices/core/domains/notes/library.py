"""The daemon's hold on the notes folder: it hears of every save, and keeps the index up with them when asked."""

import asyncio
import contextlib
import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, TypeVar

from lattices.core.api import Event, Events, LatticesError
from lattices.core.api.services import Resident
from lattices.core.domains.notes import index
from lattices.core.domains.notes.folder import SUFFIX, Folder, id_of
from lattices.core.domains.notes.unseen import Unseen, waiting
from lattices.core.host.background import to_its_end
from lattices.core.link import home

if TYPE_CHECKING:
    from asyncinotify import Inotify, Watch

T = TypeVar("T")

#: Some editors save by moving the file away and writing another. For so many seconds it is expected back.
_AWAY = 1.5
_MOST_REMEMBERED = 1000


class NoteChanged(Event):
    """A note's file was made, saved or removed, by a verb or by an editor. Sent once any note verb has run."""

    event: ClassVar[str] = "canvas.notes.changed"

    id: str


class Library(Resident):
    resumes_from = ("run/appends",)

    def __init__(self, events: Events, words: index.Index) -> None:
        self.path = Path(home.path("notes"))
        self._appends = Path(home.path("run", "appends"))
        self._events, self._index = events, words
        self._open: tuple[Folder, Inotify] | None = None
        self._watch: tuple[int, Watch] | None = None
        #: The notes that the index is behind on; None when that is not known.
        self._stale: set[str] | None = None
        self._left: dict[str, float] = {}
        self._mending: dict[str, asyncio.Task[None]] = {}

    async def resume(self) -> None:
        """Go on guarding what the last daemon appended."""
        with contextlib.suppress(OSError):
            for note in self.folder.unseen.notes():
                self._mend_soon(note)

    @property
    def folder(self) -> Folder:
        """With every save up to now heard of."""
        from asyncinotify import Inotify, Mask

        inode = os.stat(home.folder("notes")).st_ino
        if not self._open:
            self._open = Folder(self.path, Unseen(self._appends)), Inotify()
            asyncio.get_running_loop().add_reader(self._open[1].fd, self._hear, *self._open)
        self._hear(*self._open)
        if not self._watch or self._watch[0] != inode:
            saves = Mask.MODIFY | Mask.CLOSE_WRITE | Mask.CREATE | Mask.DELETE | Mask.MOVE | Mask.ATTRIB
            self._watch, self._stale = (inode, self._open[1].add_watch(self.path, saves)), None
        return self._open[0]

    def file(self, note: str) -> str:
        return f"{self.path}/{note}{SUFFIX}"

    async def on(self, note: str, work: Callable[[Folder], T]) -> T:
        """Work on one note's file."""
        while True:
            began = time.monotonic()
            try:
                return await asyncio.to_thread(work, self.folder)
            except LatticesError as error:
                if error.code != "note_not_found" or not self._expected(note, began):
                    raise
            await asyncio.sleep(0.005)

    async def look_up(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Read an index that is as new as the files."""
        folder = self.folder
        stale, self._stale = self._stale, set()

        def current(database: sqlite3.Connection) -> T:
            try:
                index.refresh(database, folder, index.stale(database, folder) if stale is None else stale)
                database.commit()
            except BaseException:
                self._stale = None
                raise
            return work(database)

        return await to_its_end(self._index.transact(current))

    def expect_gone(self, note: str) -> None:
        """After a removal that is no part of a save."""
        if self._open:
            self._hear(*self._open)
        self._left.pop(note, None)

    def _expected(self, note: str, when: float) -> bool:
        if self._open:
            self._hear(*self._open)
        return note in self._left and when < self._left[note] + _AWAY

    def _hear(self, folder: Folder, inotify: "Inotify") -> None:
        from asyncinotify import Mask

        changed: dict[str, None] = {}
        for event in waiting(inotify):
            if event.mask & (Mask.Q_OVERFLOW | Mask.IGNORED):
                self._watch = self._stale = None
            elif note := id_of(str(event.name)):
                changed[note] = None
                if event.mask & (Mask.DELETE | Mask.MOVED_FROM):
                    self._left = (self._left if len(self._left) < _MOST_REMEMBERED else {}) | {note: time.monotonic()}
        if self._stale is not None:
            self._stale.update(changed)
        for note in changed:
            self._events.emit(NoteChanged(note))
            if note in folder.unseen:
                self._mend_soon(note)

    def _mend_soon(self, note: str) -> None:
        self._mending[note] = asyncio.create_task(self._mend(note, self._mending.get(note)))

    async def _mend(self, note: str, earlier: asyncio.Task[None] | None) -> None:
        """Reading a note puts back what a save dropped. One read after the last save is enough."""
        if earlier:
            await earlier
        if self._mending.get(note) is asyncio.current_task():
            with contextlib.suppress(LatticesError, OSError):
                await self.on(note, lambda folder: folder.read(note))
        if self._mending.get(note) is asyncio.current_task():
            del self._mending[note]
