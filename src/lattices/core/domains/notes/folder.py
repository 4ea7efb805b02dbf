"""The notes' files, which editors change while we do. Every method waits for the disk, so call them in a thread."""

import contextlib
import fcntl
import itertools
import mmap
import os
import secrets
import signal
import stat
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from lattices.core.api import LatticesError
from lattices.core.domains.notes.texts import NoteText, slug
from lattices.core.domains.notes.unseen import Unseen
from lattices.core.host.files import draft_in, write_atomically

SUFFIX = ".md"
LARGEST_NOTE = 4 << 20
#: How many seconds an editor is given to finish a save.
_SAVING = 0.5
_PAUSE = 0.002
_JOURNAL = ".appending"


class Loaded(NamedTuple):
    id: str
    text: NoteText
    content: bytes
    status: os.stat_result


class _Intent(msgspec.Struct):
    id: str
    offset: int
    addition: bytes
    version: int = 1


def id_of(name: str) -> str | None:
    """None for a file that is not a note, such as an editor's swap file or lock, or one whose name is not text."""
    plain = name.endswith(SUFFIX) and not name.startswith((".", "~$")) and "/" not in name
    return (
        name.removesuffix(SUFFIX) if plain and not any(ch < " " or "\ud800" <= ch <= "\udfff" for ch in name) else None
    )


def stamp(status: os.stat_result) -> str:
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def not_found(note: str) -> LatticesError:
    return LatticesError("note_not_found", f"There is no note {note[:100]!r}.", "canvas.notes.list shows their ids.")


def _check_size(note: str, size: int) -> None:
    if size > LARGEST_NOTE:
        message = f"The note {note} would be over the limit of {LARGEST_NOTE >> 20} MiB."
        raise LatticesError("too_large", message, "Split it into several notes.")


def _unnoticed(path: str | Path, flags: int) -> int:
    """Open a file so that its access time is left to tell of other programs' reads. Only its owner may."""
    try:
        return os.open(path, flags | os.O_NOATIME)
    except PermissionError:
        return os.open(path, flags)


def _await_writers(file: BinaryIO) -> None:
    """A file that is saved in place is empty for a moment. A lease is refused until then, and keeps writers out."""
    fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGCONT)  # a broken lease sends a signal, and this one does nothing
    deadline = time.monotonic() + _SAVING
    while True:
        try:
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            return
        except OSError as error:
            saving = isinstance(error, BlockingIOError) and time.time() - os.fstat(file.fileno()).st_mtime < _SAVING
            if not saving or time.monotonic() > deadline:
                return
        time.sleep(_PAUSE)


@contextlib.contextmanager
def _drafted(folder: Path, content: bytes) -> Iterator[Path]:
    """A whole file that is no note yet."""
    draft = draft_in(folder)
    write_atomically(draft, content)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


class Folder:
    def __init__(self, path: Path, unseen: Unseen) -> None:
        self.path = path
        self.unseen = unseen
        self._turn = threading.Lock()
        self._finish_append()
        for note in unseen.notes():
            unseen.resume(note, path / (note + SUFFIX))

    def file(self, note: str) -> Path:
        if id_of(note + SUFFIX) != note or len(note.encode()) > 250:
            raise not_found(note)
        return self.path / (note + SUFFIX)

    def stamps(self) -> dict[str, str]:
        found = {}
        for entry in os.scandir(self.path):
            with contextlib.suppress(OSError):
                if note := id_of(entry.name):
                    found[note] = stamp(entry.stat())
        return found

    def read(self, note: str) -> Loaded:
        with self._turn:
            return self._current(note)

    def create(self, title: str, text: NoteText) -> Loaded:
        name, content = slug(title) or "note", text.content()
        _check_size(name, len(content))
        numbered = (f"{name}-{number if number < 100 else secrets.token_hex(3)}" for number in itertools.count(2))
        with _drafted(self.path, content) as draft, self._turn:
            for note in itertools.chain([name], numbered):
                with contextlib.suppress(FileExistsError):
                    os.link(draft, self.file(note))
                    break
            self.unseen.forget(note)  # of a note that had this name
            return self._load(note)

    def rewrite(self, note: str, change: Callable[[NoteText], NoteText]) -> Loaded:
        with self._turn:
            while True:
                old = self._current(note)
                if (content := (text := change(old.text)).content()) == old.content:
                    return old
                if self._replace(old, content):
                    self.unseen.rewritten(note, self.file(note), content, text)
                    return self._load(note)

    def append(self, note: str, text: str) -> Loaded:
        with self._turn:
            while not (added := self._add(self._current(note), [text])):
                continue
            return added

    def discard(self, note: str) -> Path:
        with self._turn:
            if not self.file(note).is_file():
                raise not_found(note)
            self.unseen.forget(note)
            return self.file(note).rename(self._in_trash(note))

    def _in_trash(self, note: str) -> Path:
        (trash := self.path / ".trash").mkdir(0o700, exist_ok=True)
        return trash / f"{note[:50]}.{time.time_ns()}{SUFFIX}"

    def _current(self, note: str) -> Loaded:
        """The note, after putting back what an editor's save dropped."""
        loaded = self._load(note)
        dropped = self.unseen.dropped(note, loaded.content, loaded.text, loaded.status.st_ctime)
        if dropped.on_purpose:  # as far as can be told
            write_atomically(self._in_trash(note), NoteText(body="\n".join(dropped.on_purpose)).content())
        while dropped.by_accident:
            if added := self._add(loaded, dropped.by_accident):
                return added
            loaded = self._load(note)
        return loaded

    def _load(self, note: str) -> Loaded:
        path = self.file(note)
        try:
            if not stat.S_ISREG(path.stat().st_mode):
                raise not_found(note)
            with self.unseen.own_access(note), open(path, "rb", buffering=0, opener=_unnoticed) as file:
                _await_writers(file)
                status = os.fstat(file.fileno())
                _check_size(note, status.st_size)
                content = file.read()
        except FileNotFoundError:
            raise not_found(note) from None
        return Loaded(note, NoteText.parse(content), content, status)

    def _replace(self, old: Loaded, content: bytes) -> bool:
        """False when the file has changed since it was read, as it may while the disk is waited for."""
        _check_size(old.id, len(content))
        path = self.file(old.id).resolve()
        with _drafted(path.parent, content) as draft, contextlib.suppress(FileNotFoundError):
            draft.chmod(old.status.st_mode)
            if stamp(path.stat()) == stamp(old.status):
                draft.replace(path)
                return True
        return False

    def _add(self, old: Loaded, texts: list[str]) -> Loaded | None:
        """Append in place, which cannot undo anybody's save. None when the file has changed since it was read."""
        addition = old.text.addition(old.content, "\n".join(texts))
        content = old.content + addition
        _check_size(old.id, len(content))
        # A kill can cut a write short only where it passes from one page to the next.
        divisible = len(old.content) // mmap.PAGESIZE != len(content) // mmap.PAGESIZE
        if divisible:
            intent = _Intent(old.id, len(old.content), addition)
            write_atomically(self.path / _JOURNAL, msgspec.msgpack.encode(intent), durable=False)
        try:
            with self.unseen.own_access(old.id), self._opened(old.id) as file:
                if stamp(os.fstat(file.fileno())) != stamp(old.status):
                    return None
                if file.write(addition) != len(addition):
                    file.truncate(len(old.content))
                    raise LatticesError("storage_failed", f"{self.path} has no room.", "Free some disk space.")
                self.unseen.remember(old.id, old.text, texts, file, content)
                return Loaded(old.id, NoteText.parse(content), content, os.fstat(file.fileno()))
        except FileNotFoundError:
            return None
        finally:
            if divisible:
                (self.path / _JOURNAL).unlink()

    def _opened(self, note: str) -> BinaryIO:
        return open(_unnoticed(self.file(note), os.O_RDWR | os.O_APPEND), "r+b", buffering=0)

    def _finish_append(self) -> None:
        """The one that a kill cut short, if there is one."""
        with contextlib.suppress(OSError, msgspec.DecodeError):
            intent = msgspec.msgpack.decode((self.path / _JOURNAL).read_bytes(), type=_Intent)
            with self._opened(intent.id) as file:
                file.seek(intent.offset)
                if (written := file.read()) and intent.addition.startswith(written):
                    file.write(intent.addition[len(written) :])
        (self.path / _JOURNAL).unlink(missing_ok=True)
