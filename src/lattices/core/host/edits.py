"""Changing one value in a JSON file that a person wrote. Their other keys, comments and line endings stay."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from lattices.core.host import configs


def value_at(path: Path, content: bytes, steps: Sequence[str]) -> Any:
    """The value at the end of these keys and indexes, with every key as the person wrote it."""
    plain = configs.strict(configs.text_of(path, content))
    return json.JSONDecoder().raw_decode(plain, configs.offset_of(plain, steps))[0]


def with_value(path: Path, content: bytes, steps: Sequence[str], value: object) -> bytes:
    """The content with a value at the end of these keys and indexes. The last may be new; all others must exist.

    None removes an object's key.
    """
    text = configs.text_of(path, content)
    plain = configs.strict(text)
    newline = "\r\n" if "\r\n" in text else "\n"
    parent = configs.offset_of(plain, steps[:-1])
    members = dict(configs.members(plain, parent))

    if value is None:
        key = steps[-1].casefold()
        return (
            _without(text, plain, parent, members, key).encode(json.detect_encoding(content))
            if key in members
            else content
        )

    def written(indent: str) -> str:
        return msgspec.json.format(msgspec.json.encode(value)).decode().replace("\n", newline + indent)

    if (start := members.get(steps[-1].casefold())) is not None:
        text = text[:start] + written(_indent_at(plain, start)) + text[_end_of(plain, start) :]
        return text.encode(json.detect_encoding(content))

    outer, closing = _indent_at(plain, parent), _end_of(plain, parent) - 1
    last = max(members.values(), default=None)
    indent = _indent_at(plain, last) if last and "\n" in plain[parent:last] else outer + "  "
    key = f"{json.dumps(steps[-1], ensure_ascii=False)}: " if plain[parent] == "{" else ""
    head = text[:closing].rstrip()
    if last:
        end = _end_of(plain, last)
        # The 0 keeps a trailing comma from being blanked along with the comments.
        if "," not in configs.strict(text[end:closing] + "0"):
            head = f"{head[:end]},{head[end:]}"
    text = f"{head}{newline}{indent}{key}{written(indent)}{newline}{outer}{text[closing:]}"
    return text.encode(json.detect_encoding(content))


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
