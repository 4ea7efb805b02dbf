"""Appends that no editor has read yet.

An editor saves its whole buffer, and so drops whatever was appended after it read the file. That looks just like a
deletion, except that nobody deletes lines without having read them. So the kernel is asked who reads the file.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, BinaryIO

from lattices.core.domains.notes.texts import NoteText

if TYPE_CHECKING:
    from asyncinotify import Event, Inotify, Watch

_MOST_NOTES, _MOST_APPENDS = 64, 1000
_COMPARED = 2000


def waiting(inotify: "Inotify") -> "Iterator[Event]":
    """The events that have happened, without waiting for another."""
    inotify.sync_timeout = 0
    return iter(inotify.sync_get, None)


def _count(body: str, text: str) -> int:
    """How often a text stands on lines of its own."""
    whole, part = ("\n" + each.replace("\n", "\n\n") + "\n" for each in (body, text))
    return whole.count(part)


@dataclass
class _Appends:
    #: How the note began before the first of them.
    before: NoteText
    #: Each text, and how often the note held it once it was added.
    texts: list[tuple[str, int]] = field(default_factory=list)
    #: The hash and length of the file's content as it was left.
    left: tuple[int, int] = (0, 0)
    watch: "Watch | None" = None
    opened: bool = False
    overwritten: bool = False

    def led_to(self, saved: NoteText) -> bool:
        """Whether a file is an edit of the note, rather than something else put in its place."""
        if self.before.front:
            return bool(saved.front)
        old, new = (set(each.body[:_COMPARED].split()) for each in (self.before, saved))
        return 2 * len(old & new) >= len(old)


class Unseen:
    def __init__(self) -> None:
        from asyncinotify import Inotify

        self._inotify = Inotify()
        self._notes: dict[str, _Appends] = {}

    def __contains__(self, note: str) -> bool:
        return note in self._notes

    def close(self) -> None:
        self._inotify.close()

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
        from asyncinotify import Mask

        appends = self._notes.pop(note, None) or _Appends(NoteText(before.front, before.body[:_COMPARED]))
        self._notes[note], body = appends, before.body
        for text in texts:
            body += "\n" + text
            appends.texts.append((text, _count(body, text)))
        del appends.texts[:-_MOST_APPENDS]
        self._unwatch(appends)
        # By now the name may be another file's.
        appends.watch = self._inotify.add_watch(f"/proc/self/fd/{file.fileno()}", Mask.OPEN | Mask.ACCESS | Mask.MODIFY)
        file.seek(0)
        appends.left, appends.opened = (hash(content), len(content)), False
        appends.overwritten = not file.read().startswith(content)
        if len(self._notes) > _MOST_NOTES:
            self.forget(next(iter(self._notes)))

    def dropped(self, note: str, content: bytes, saved: NoteText) -> list[str]:
        """The appends that a save from an editor left out. They are handed over once."""
        if not (appends := self._notes.get(note)) or not content:  # an empty file is a save that has only begun
            return []
        if hash(content[: appends.left[1]]) == appends.left[0]:
            if len(content) > appends.left[1]:  # somebody else has appended
                appends.left, appends.overwritten = (hash(content), len(content)), False
            return []
        self.forget(note)
        missing = [text for text, count in appends.texts if _count(saved.body, text) < count]
        return missing if appends.led_to(saved) else []

    def forget(self, note: str) -> None:
        if appends := self._notes.pop(note, None):
            self._unwatch(appends)

    def _unwatch(self, appends: _Appends) -> None:
        if appends.watch:
            with contextlib.suppress(OSError):  # the file has gone, and its watch with it
                self._inotify.rm_watch(appends.watch)

    def _hear(self, ours: str | None) -> None:
        from asyncinotify import Mask

        for event in waiting(self._inotify):
            for note, appends in [each for each in self._notes.items() if each[1].watch is event.watch]:
                if Mask.MODIFY in event.mask:
                    appends.overwritten = True
                elif note == ours or appends.overwritten:
                    appends.opened = False
                elif Mask.OPEN in event.mask:
                    appends.opened = True
                elif Mask.ACCESS in event.mask and appends.opened:
                    self.forget(note)
