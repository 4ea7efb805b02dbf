"""Reading the JSON files that people edit, and saying on which line one is wrong.

A byte-order mark, comments, trailing commas, keys in another letter case and quoted numbers are all accepted.
"""

import asyncio
import contextlib
import json
import logging
import os
import re
import stat
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import msgspec
from msgspec import inspect

from lattices.core.api import LatticesError
from lattices.core.host.files import write_atomically
from lattices.core.link import home

T = TypeVar("T")

LARGEST_FILE = 1 << 20
#: The type of each file whose JSON Schema is published, by the schema's name.
PUBLISHED: dict[str, Any] = {}

log = logging.getLogger(__name__)

_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[]}])")
_MAYBE_LAX = re.compile(r"/[/*]|,\s*+[]}]")
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f]..)|.)", re.IGNORECASE)
_UNKNOWN = re.compile(r"Object contains unknown field `(.*)`", re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_type_info = cache(inspect.type_info)


def read_bytes(path: Path, largest: int = LARGEST_FILE) -> bytes | None:
    """A config file's content, or None when there is no such file."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(status.st_mode):
        raise broken(path, 1, "this is not a regular file")
    if status.st_size > largest:
        limit = f"{largest >> 20} MiB" if largest >> 20 else f"{largest >> 10} KiB"
        raise broken(path, 1, f"the file is larger than {limit}")
    with open(path, "rb", buffering=0) as file:
        return file.read()


def publish(name: str, kind: Any) -> None:
    PUBLISHED[name] = kind


def text_of(path: Path, content: bytes) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise broken(path, content.count(b"\n", 0, error.start) + 1, "the text is not UTF-8") from None


def strict(text: str) -> str:
    """Plain JSON, with comments and trailing commas turned into spaces so that nothing moves."""
    if not _MAYBE_LAX.search(text):
        return text
    for extra in (_COMMENT, _TRAILING_COMMA):
        text = extra.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
    return text


def parse(path: Path, content: bytes, kind: type[T], *, exact: bool = False) -> T:
    """`exact` is for a format that other programs read too: keys and values must be spelt as its schema has them."""
    text = strict(text_of(path, content))
    try:
        value = json.loads(text) if exact else _respell(json.loads(text), _type_info(cast(Any, kind)))
    except json.JSONDecodeError as error:
        raise broken(path, error.lineno, f"{error.msg.removesuffix(' at')} (column {error.colno})") from None
    except (RecursionError, ValueError):
        raise broken(path, 1, "a value is nested too deeply or is too large") from None
    # Python's parser lets one through, and then no reply or event that holds it can be encoded.
    if lone := next((each for each in _ESCAPE.finditer(text) if each["half"]), None):
        raise broken(path, text.count("\n", 0, lone.start()) + 1, f"{lone[0]} is only half of a character")
    try:
        return msgspec.convert(value, kind, strict=exact)
    except msgspec.ValidationError as error:
        steps = list(_steps_to(str(error), value, kind))
        problem = str(error).partition(" - at ")[0]
        unknown = _UNKNOWN.fullmatch(problem) if exact else None
        line = line_of(text, [*steps, unknown[1]] if unknown else steps)
        raise broken(path, line, problem + (f" at `{'.'.join(steps)}`" if steps else "")) from None


def formatted(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def broken(path: Path, line: int, problem: str) -> LatticesError:
    return LatticesError("invalid_config", f"{path}:{line}: {problem}.", "Mend the file and call again.")


class ConfigFile(Generic[T]):
    """A file that is read again whenever it has changed. An absent one reads as `empty`."""

    def __init__(self, path: str | Path, kind: type[T], empty: bytes = b"{}") -> None:
        self.path = Path(path)
        #: Why `last_good` last gave an earlier version, with the file and the line.
        self.problem: str | None = None
        #: Held from reading the file to writing what follows from it.
        self.writing = asyncio.Lock()
        self._kind = kind
        self._empty = empty
        self._copy = Path(home.path("last-good", self.path.name))
        self._read: tuple[object, T] | None = None
        self._content = self._copied = b""

    def read(self) -> T:
        try:
            status = self.path.stat()
            stamp: object = (status.st_ino, status.st_mtime_ns, status.st_size)
        except FileNotFoundError:
            stamp = None
        if not self._read or self._read[0] != stamp:
            content = read_bytes(self.path) or b""
            if stamp and not content and self._copy.exists():
                raise broken(self.path, 1, "the file is empty; delete it if you mean that")
            self._read, self._content = (stamp, self._parse(self.path, content or self._empty)), content
        return self._read[1]

    def last_good(self) -> T:
        """The content or, while an edit has broken it, the last that could be read, even before a restart."""
        copy = self._copy
        try:
            value = self.read()
        except LatticesError as error:
            if not copy.exists():
                raise
            known, self.problem = self.problem, f"{error.message} Its last good version is in use."
            if self.problem != known:
                log.warning("%s", self.problem)
            if not self._read:
                self._content = copy.read_bytes()
                self._read = copy, self._parse(copy, self._content)
            return self._read[1]
        self.problem = None
        with contextlib.suppress(OSError):  # a full disk must not stop a read, and the next one tries again
            if not self._content:
                copy.unlink(missing_ok=True)
            elif self._content != self._copied:
                home.folder("last-good")
                write_atomically(copy, self._content, durable=False)
            self._copied = self._content
        return value

    def check(self, content: bytes) -> T:
        """Refuse new content that could not be read back."""
        if len(content) > LARGEST_FILE:
            message = f"{self.path} would be larger than {LARGEST_FILE >> 20} MiB."
            raise LatticesError("too_large", message, "Store less in it, or remove something first.")
        return parse(self.path, content, self._kind)

    async def replace(self, value: T) -> None:
        """Write the whole file anew. `edits.save` is for one in which people keep comments."""
        await asyncio.to_thread(write_atomically, self.path, formatted(value))

    def where(self, steps: Sequence[str]) -> str:
        """The file and line of the value that these keys and indexes lead to, as in `workspace.json:7`."""
        return f"{self.path.name}:{line_of(strict(text_of(self.path, self._content)), steps)}"

    def _parse(self, path: Path, content: bytes) -> T:
        return parse(path, content, self._kind)


def _respell(value: Any, kind: inspect.Type) -> Any:
    """The value with each known key spelt as its struct spells it, and left out where it is null."""
    if not isinstance(value, list | dict):
        return value
    match kind, value:
        case inspect.Metadata(), _:
            return _respell(value, kind.type)
        case inspect.UnionType(), _:
            for choice in kind.types:
                value = _respell(value, choice)
        case inspect.ListType(), list():
            return [_respell(each, kind.item_type) for each in value]
        case inspect.DictType(), dict():
            return {key: _respell(each, kind.value_type) for key, each in value.items()}
        case inspect.StructType(), dict():
            fields = {field.encode_name.casefold(): field for field in kind.fields}
            respelt = {}
            for key, each in value.items():
                field = fields.get(key.casefold())
                if field and each is None and not field.required:
                    continue
                if field and (key == field.encode_name or field.encode_name not in value):
                    respelt[field.encode_name] = _respell(each, field.type)
                else:
                    respelt[key] = each
            return respelt
    return value


def members(text: str, start: int) -> Iterator[tuple[str, int]]:
    """The key or index, and the offset, of each value in the object or array at `start`."""
    scan = json.JSONDecoder().raw_decode
    at, index = skip_gap(text, start + 1), 0
    while text[start] in "{[" and text[at] not in "]}":
        key = str(index)
        if text[start] == "{":
            key, at = scan(text, at)
            at = skip_gap(text, at)
        yield key.casefold(), at
        at, index = skip_gap(text, scan(text, at)[1]), index + 1


def skip_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _steps_to(complaint: str, whole: Any, kind: Any) -> Iterator[str]:
    """The keys and indexes that lead to the value that msgspec complains of, as in `$.panes[1].size`."""
    node, rest = whole, complaint.partition(" - at `$")[2].removesuffix("`")
    while rest and isinstance(node, dict | list):
        if isinstance(node, list):
            step, _, rest = rest[1:].partition("]")
        elif rest.startswith("[...]"):
            # msgspec does not name a mapping's key, so each is tried alone.
            members, rest = dict(node), rest.removeprefix("[...]")
            for step, member in members.items():
                node.clear()
                node[step] = member
                if _complaint(whole, kind) == complaint:
                    break
        else:
            step = max((key for key in node if rest.startswith(f".{key}")), key=len)
            rest = rest.removeprefix(f".{step}")
        yield step
        node = node[int(step)] if isinstance(node, list) else node[step]


def _complaint(value: Any, kind: Any) -> str | None:
    try:
        msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        return str(error)
    return None


def offset_of(text: str, steps: Sequence[str]) -> int:
    at = skip_gap(text, 0)
    for step in steps:
        at = dict(members(text, at))[step.casefold()]
    return at


def line_of(text: str, steps: Sequence[str]) -> int:
    return text.count("\n", 0, offset_of(text, steps)) + 1
