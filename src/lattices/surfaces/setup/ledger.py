"""Changing the person's files, with a record from which each change is taken back to the byte."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from lattices.core.host import configs
from lattices.core.host.files import write_atomically
from lattices.core.link import home
from lattices.core.link.errors import LatticesError
from lattices.surfaces.setup.formats import FORMATS

#: Claude Code keeps every project's history in its config.
_LARGEST_FILE = 64 << 20


@dataclass(frozen=True)
class Part:
    """Something of ours, and the file that it goes in."""

    about: str
    path: Path
    format: str
    value: Any = None
    mode: int = 0o600


class _Record(msgspec.Struct):
    """`added` took the place of `replaced`. `created` has the file and its folders, where we made them."""

    about: str
    format: str
    added: bytes
    replaced: bytes
    created: list[str]


class _Records(msgspec.Struct):
    version: Literal[1] = 1
    files: dict[str, _Record] = {}


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError, KeyError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise LatticesError(
            "invalid_config", f"{path} is left alone: {cause}.", "Mend it and run this again."
        ) from None


def _read(path: Path) -> bytes:
    return configs.read_bytes(path, _LARGEST_FILE) or b""


def _require_writable(path: Path) -> None:
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o200):
        raise ValueError("it is read-only")


def _require_unchanged(path: Path, content: bytes) -> None:
    """A running agent rewrites its config at any time, and editing a large one takes a while."""
    if _read(path) != content:
        raise LatticesError("file_changed", f"{path} is left alone: it was changed meanwhile.", "Run this again.")


def _difference(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """What was added, and what it replaced."""
    start = len(os.path.commonprefix([old, new]))  # noqa: RUF071
    end = len(os.path.commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071
    return new[start : len(new) - end], old[start : len(old) - end]


class Ledger:
    def __init__(self) -> None:
        self._path = Path(home.path("setup.json"))
        self._files = configs.parse(self._path, _read(self._path) or b"{}", _Records).files

    def parts(self) -> list[Part]:
        return [Part(record.about, Path(path), record.format) for path, record in self._files.items()]

    def state(self, part: Part) -> Literal["done", "theirs", "due"]:
        """Raises if the part is due but cannot be put in."""
        with _naming(part.path):
            kind, content = FORMATS[part.format], _read(part.path)
            if kind.is_taken(content):
                return "theirs"
            if kind.split(content)[0] == part.value:
                return "done"
            self._with(part, content)
            return "due"

    def holds(self, part: Part) -> bool:
        """Whether there is something to take out. A broken file that never had our part is no concern of ours."""
        try:
            with _naming(part.path):
                return FORMATS[part.format].split(_read(part.path))[0] is not None
        except LatticesError:
            if str(part.path) in self._files:
                raise
            return False

    def put(self, part: Part) -> None:
        with _naming(part.path):
            real, earlier = part.path.resolve(), self._files.get(str(part.path))
            theirs, new = self._with(part, content := _read(part.path))
            created = [str(each) for each in (real, *real.parents) if not each.exists()]
            created = list(dict.fromkeys(created + (earlier.created if earlier else [])))
            self._files[str(part.path)] = _Record(part.about, part.format, *_difference(theirs, new), created)
            self._save()
            _require_unchanged(part.path, content)
            real.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(real, new, mode=part.mode)

    def take(self, part: Part) -> None:
        with _naming(part.path):
            real, record = part.path.resolve(), self._files.get(str(part.path))
            _require_writable(real)
            left = self._without(part, content := _read(real))
            _require_unchanged(part.path, content)
            is_ours = str(real) in record.created if record else part.format == "file"
            if is_ours and not left.strip():
                real.unlink()
            else:
                write_atomically(real, left)

    def forget(self, parts: list[Part]) -> None:
        """Drop the records of parts that are gone, and the folders that were made for them, if they are empty."""
        records = [record for part in parts if (record := self._files.pop(str(part.path), None))]
        for folder in sorted({path for record in records for path in record.created}, reverse=True):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
        self._save()

    def _with(self, part: Part, content: bytes) -> tuple[bytes, bytes]:
        """The content without our part, and with it as it should be."""
        _require_writable(part.path)
        kind, theirs = FORMATS[part.format], self._without(part, content)
        with contextlib.suppress(ValueError):
            if kind.split(new := kind.add(theirs, part.value)) == (part.value, kind.split(content)[1]):
                return theirs, new
        raise ValueError("it is laid out so that nothing can be added; `lattices mcp --print-config` has the entry")

    def _without(self, part: Part, content: bytes) -> bytes:
        """Our own edit in reverse, if that leaves the rest meaning the same. Else the format's way, checked alike."""
        kind = FORMATS[part.format]
        ours, rest = kind.split(content)
        if ours is None:
            return content
        ways = [kind.remove(content)]
        if (record := self._files.get(str(part.path))) and record.added and record.added in content:
            ways.insert(0, record.replaced.join(content.rsplit(record.added, 1)))
        for left in ways:
            with contextlib.suppress(ValueError):
                if kind.split(left) == (None, rest):
                    return left
        raise ValueError("our entry has been rewritten so that only you can take it out")

    def _save(self) -> None:
        if self._files:
            home.folder()
            write_atomically(self._path, msgspec.json.encode(_Records(files=self._files)))
        else:
            self._path.unlink(missing_ok=True)
