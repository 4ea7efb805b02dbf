"""Reading the JSON files that people edit, and saying on which line one is wrong.

A byte-order mark, comments, trailing commas and keys in another letter case are all accepted.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import inspect

from lattices.core.api import LatticesError

T = TypeVar("T")

LARGEST_FILE = 1 << 20

_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[]}])")
_GAP = re.compile(r"[\s,:]*")


def read_bytes(path: Path) -> bytes | None:
    """A config file's content, or None when there is no such file."""
    if not path.exists():
        return None
    if not path.is_file():
        raise broken(path, 1, "this is not a regular file")
    if path.stat().st_size > LARGEST_FILE:
        raise broken(path, 1, f"the file is larger than {LARGEST_FILE >> 20} MiB")
    return path.read_bytes()


def parse(path: Path, content: bytes, kind: type[T]) -> T:
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise broken(path, content.count(b"\n", 0, error.start) + 1, "the text is not UTF-8") from None
    for extra in (_COMMENT, _TRAILING_COMMA):
        text = extra.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
    try:
        value = _respell(json.loads(text), inspect.type_info(kind))
    except json.JSONDecodeError as error:
        raise broken(path, error.lineno, f"{error.msg.removesuffix(' at')} (column {error.colno})") from None
    except (RecursionError, ValueError):
        raise broken(path, 1, "a value is nested too deeply or is too large") from None
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        steps = list(_steps_to(str(error), value, kind))
        problem = str(error).partition(" - at ")[0] + (f" at `{'.'.join(steps)}`" if steps else "")
        raise broken(path, _line_of(text, steps), problem) from None


def broken(path: Path, line: int, problem: str) -> LatticesError:
    return LatticesError("invalid_config", f"{path}:{line}: {problem}.", "Mend the file and call again.")


class ConfigFile(Generic[T]):
    """A file that is read again whenever it has changed. An absent one reads as `{}`."""

    def __init__(self, path: str | Path, kind: type[T]) -> None:
        self.path = Path(path)
        self._kind = kind
        self._read: tuple[object, T] | None = None

    def read(self) -> T:
        try:
            status = self.path.stat()
            stamp: object = (status.st_ino, status.st_mtime_ns, status.st_size)
        except FileNotFoundError:
            stamp = None
        if not self._read or self._read[0] != stamp:
            self._read = stamp, parse(self.path, read_bytes(self.path) or b"{}", self._kind)
        return self._read[1]


def _respell(value: Any, kind: inspect.Type) -> Any:
    """The value with each known key spelt as its struct spells it."""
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
                if field and (key == field.encode_name or field.encode_name not in value):
                    respelt[field.encode_name] = _respell(each, field.type)
                else:
                    respelt[key] = each
            return respelt
    return value


def _members(text: str, start: int) -> Iterator[tuple[str, int]]:
    """The key or index, and the offset, of each value in the object or array at `start`."""
    scan = json.JSONDecoder().raw_decode
    at, index = _skip_gap(text, start + 1), 0
    while text[start] in "{[" and text[at] not in "]}":
        key = str(index)
        if text[start] == "{":
            key, at = scan(text, at)
            at = _skip_gap(text, at)
        yield key.casefold(), at
        at, index = _skip_gap(text, scan(text, at)[1]), index + 1


def _skip_gap(text: str, at: int) -> int:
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
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        return str(error)
    return None


def _line_of(text: str, steps: list[str]) -> int:
    at = _skip_gap(text, 0)
    for step in steps:
        at = dict(_members(text, at))[step.casefold()]
    return text.count("\n", 0, at) + 1
