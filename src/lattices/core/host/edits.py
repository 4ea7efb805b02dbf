"""Changing one value in a JSON file that a person wrote. Their other keys, comments and line endings stay."""

import asyncio
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lattices.core.host import configs
from lattices.core.host.files import write_atomically

#: As the last step: after the last item of a list.
END = "-"
#: The keys and indexes that lead to a value, and what it is to be.
Edit = tuple[Sequence[str], object]
NEW_FILE = b'{\n  "version": 1\n}\n'


def value_at(path: Path, content: bytes, steps: Sequence[str]) -> Any:
    """The value at the end of these keys and indexes, with every key as the person wrote it."""
    plain = configs.strict(configs.text_of(path, content))
    return json.JSONDecoder().raw_decode(plain, configs.offset_of(plain, steps))[0]


def with_value(path: Path, content: bytes, steps: Sequence[str], value: object) -> bytes:
    """The content with a value at the end of these keys and indexes. What is missing on the way is made.

    None removes the key or the item.
    """
    text = configs.text_of(path, content)
    return _edited(text, steps, value).encode(json.detect_encoding(content))


async def save(file: configs.ConfigFile[Any], *edits: Edit) -> None:
    """Make these changes, unless the file could not be read with them. The caller holds `file.writing`."""
    content = configs.read_bytes(file.path) or NEW_FILE
    for steps, value in edits:
        content = with_value(file.path, content, steps, value)
    file.check(content)
    await asyncio.to_thread(write_atomically, file.path, content)


def _edited(text: str, steps: Sequence[str], value: object) -> str:
    plain, key = configs.strict(text), steps[-1].casefold()
    parent = _container_at(plain, steps[:-1])
    if parent is None:
        return text if value is None else _edited(text, steps[:-1], [value] if key == END else {steps[-1]: value})
    members = dict(configs.members(plain, parent))
    if value is None:
        return _without(text, plain, parent, members, key) if key in members else text
    if key in members:
        start = members[key]
        return text[:start] + _written(value, text, _indent_at(plain, start)) + text[_end_of(plain, start) :]
    return _with_member(text, plain, parent, max(members.values(), default=None), steps[-1], value)


def _container_at(plain: str, steps: Sequence[str]) -> int | None:
    """Where the object or array that they lead to starts. None when it is missing or null."""
    try:
        at = configs.offset_of(plain, steps)
    except KeyError:
        return None
    return None if steps and plain[at] not in "{[" else at


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _written(value: object, text: str, indent: str) -> str:
    return configs.formatted(value).decode().rstrip().replace("\n", _newline(text) + indent)


def _with_member(text: str, plain: str, parent: int, last: int | None, key: str, value: object) -> str:
    """The text with one more member after the last, indented like that one."""
    outer, closing = _indent_at(plain, parent), _end_of(plain, parent) - 1
    indent = _indent_at(plain, last) if last and "\n" in plain[parent:last] else outer + "  "
    label = f"{json.dumps(key, ensure_ascii=False)}: " if plain[parent] == "{" else ""
    head, newline = text[:closing].rstrip(), _newline(text)
    if last:
        end = _end_of(plain, last)
        # The 0 keeps a trailing comma from being blanked along with the comments.
        if "," not in configs.strict(text[end:closing] + "0"):
            head = f"{head[:end]},{head[end:]}"
    return f"{head}{newline}{indent}{label}{_written(value, text, indent)}{newline}{outer}{text[closing:]}"


def _without(text: str, plain: str, parent: int, members: dict[str, int], key: str) -> str:
    """The text without a key, its value, and the comma that only they needed."""
    previous = max((_end_of(plain, at) for at in members.values() if at < members[key]), default=parent + 1)
    start, end = configs.skip_gap(plain, previous), _end_of(plain, members[key])
    comma = configs.strict(text[end : configs.skip_gap(plain, end)] + "0").find(",")
    if comma >= 0:
        text = text[: end + comma] + text[end + comma + 1 :]
    head, tail = text[:start], text[end:]
    if re.match(r"[ \t]*\r?\n", tail):
        head = re.sub(r"\r?\n[ \t]*\Z", "", head)
    if comma < 0 and (before := plain.find(",", previous, start)) >= 0:
        head = head[:before] + head[before + 1 :]
    return head + tail


def _end_of(plain: str, start: int) -> int:
    return json.JSONDecoder().raw_decode(plain, start)[1]


def _indent_at(plain: str, offset: int) -> str:
    return re.split(r"[^ \t]", plain[plain.rfind("\n", 0, offset) + 1 : offset], maxsplit=1)[0]
