"""Appends that an editor may not have seen. They outlast the daemon, and the kernel tells when their note is read."""

import contextlib
import os
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import msgspec

from lattices.core.domains.notes.appends import Appends, Dropped
from lattices.core.domains.notes.texts import NoteText
from lattices.core.host.files import write_atomically

if TYPE_CHECKING:
    from asyncinotify import Event, Inotify, Watch

_MOST_NOTES = 64


def waiting(inotify: "Inotify") -> "Iterator[Event]":
    """The events that have happened, without waiting for another."""
    inotify.sync_timeout = 0
    return iter(inotify.sync_get, None)


@dataclass
class _Watched:
    appends: Appends
    watch: "Watch | None" = None
    opened: bool = False
    overwritten: bool = False
    #: Whether its file or `unwritten` has the texts of its appends, so that they need not stay in `appends`.
    stored: bool = False
    #: What the disk had no room for, compressed. As objects, it would take megabytes that are never given back.
    unwritten: bytes = b""


class Unseen:
    def __init__(self, folder: Path) -> None:
        from asyncinotify import Inotify

        self._folder = folder
        self._inotify = Inotify()
        self._notes: dict[str, _Watched] = {}
        for file in sorted(folder.glob("[!.]*"), key=lambda each: each.stat().st_mtime):
            with contextlib.suppress(OSError, msgspec.DecodeError):
                appends = msgspec.msgpack.decode(file.read_bytes(), type=Appends)
                appends.added = []
                self._notes[file.name] = _Watched(appends, stored=True)

    def __contains__(self, note: str) -> bool:
        return note in self._notes

    def notes(self) -> list[str]:
        return list(self._notes)

    def resume(self, note: str, path: Path) -> None:
        """Nobody has been watching since the last daemon, but the file's access time tells of a read meanwhile."""
        watched, unread = self._notes[note], False
        with contextlib.suppress(OSError):
            self._watch(watched, path)
            timed = not os.statvfs(path).f_flag & os.ST_NOATIME
            unread = timed and path.stat().st_atime_ns <= (self._folder / note).stat().st_mtime_ns
        if not unread:
            watched.appends.unread = 0

    @contextlib.contextmanager
    def own_access(self, note: str) -> Iterator[None]:
        """What happens to the note's file meanwhile is not an editor's reading it."""
        self._hear(None)
        try:
            yield
        finally:
            self._hear(note)

    def remember(self, note: str, before: NoteText, texts: list[str], file: BinaryIO, content: bytes) -> None:
        """After an append to a file that is still open, and should now have this content."""
        known = self._notes.pop(note, None)
        watched = self._notes[note] = known or _Watched(Appends.to(before))
        self._whole(note).add(before.body, texts, content, time.time())
        self._watch(watched, f"/proc/self/fd/{file.fileno()}")  # by now the name may be another file's
        file.seek(0)
        watched.overwritten = not file.read().startswith(content)
        self._store(note)
        if len(self._notes) > _MOST_NOTES:
            self.forget(next(iter(self._notes)))

    def rewritten(self, note: str, path: Path, content: bytes, text: NoteText) -> None:
        """The appends that a verb's change has kept are still missing from a stale buffer."""
        if watched := self._notes.get(note):
            self._whole(note).carry_over(content, text)
            with contextlib.suppress(FileNotFoundError):
                self._watch(watched, path)
            self._store(note)

    def dropped(self, note: str, content: bytes, saved: NoteText, when: float) -> Dropped:
        """The appends that a save from an editor left out. They are handed over once."""
        if not (watched := self._notes.get(note)) or not content:  # an empty file is a save that has only begun
            return Dropped()
        appends = watched.appends
        if not appends.stand_in(content):
            dropped = self._whole(note).dropped(saved, when)
            self.forget(note)
            return dropped
        if len(content) > appends.left[1]:  # somebody else has appended
            self._whole(note).forget_read()
            appends.carry_over(content, saved)
            watched.overwritten = False
            self._store(note)
        return Dropped()

    def forget(self, note: str) -> None:
        if watched := self._notes.pop(note, None):
            self._unwatch(watched)
            (self._folder / note).unlink(missing_ok=True)

    def _whole(self, note: str) -> Appends:
        """With the texts, which are kept in memory only for the note in use."""
        for other, watched in self._notes.items():
            if watched.stored and other != note:
                watched.appends.added = []
        watched = self._notes[note]
        appends = watched.appends
        if watched.stored and not appends.added:
            with contextlib.suppress(OSError, msgspec.DecodeError):
                file = self._folder / note
                content = zlib.decompress(watched.unwritten) if watched.unwritten else file.read_bytes()
                appends.added = msgspec.msgpack.decode(content, type=Appends).added
            appends.unread = min(appends.unread, len(appends.added))
        watched.stored = False
        return appends

    def _store(self, note: str) -> None:
        watched = self._notes[note]
        if not watched.appends.added:
            self.forget(note)
            return
        content = msgspec.msgpack.encode(watched.appends)
        watched.stored, watched.unwritten = True, b""
        try:
            self._folder.mkdir(0o700, exist_ok=True)
            write_atomically(self._folder / note, content, durable=False)
        except OSError:  # the note itself is written, and its caller must not try again
            watched.unwritten = zlib.compress(content, 1)

    def _watch(self, watched: _Watched, path: Path | str) -> None:
        from asyncinotify import Mask

        self._unwatch(watched)
        watched.opened = watched.overwritten = False
        watched.watch = self._inotify.add_watch(path, Mask.OPEN | Mask.ACCESS | Mask.MODIFY)

    def _unwatch(self, watched: _Watched) -> None:
        if watched.watch:
            with contextlib.suppress(OSError):  # the file has gone, and its watch with it
                self._inotify.rm_watch(watched.watch)
        watched.watch = None

    def _hear(self, ours: str | None) -> None:
        from asyncinotify import Mask

        for event in waiting(self._inotify):
            for note, watched in self._notes.items():
                if not event.watch or watched.watch is not event.watch:
                    continue
                if Mask.MODIFY in event.mask:
                    watched.overwritten = True
                elif note == ours or watched.overwritten:
                    watched.opened = False
                elif Mask.OPEN in event.mask:
                    watched.opened = True
                elif Mask.ACCESS in event.mask and watched.opened:
                    watched.appends.unread = 0
