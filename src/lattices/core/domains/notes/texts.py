"""A note's file as text: its front matter, its body, and the encoding and line ends that it was saved with. Pure."""

import codecs
import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from lattices.core.domains.search.words import fold

_FRONT = re.compile(r"---[ \t]*\n(?P<yaml>(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_LONGEST_FRONT = 8192
_HEADING = re.compile(r"\s*#{1,6}[ \t]+(\S.*)")
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
LONGEST_TITLE = 200


def slug(title: str) -> str:
    words = "-".join(re.sub("(?<=[^ -~]) +(?=[^ -~]( |$))", "", fold(title)).split())
    return words[:50].strip("-")


def _fields(yaml_text: str) -> dict[str, Any] | None:
    """None for text that only happens to stand between two rules."""
    import yaml

    try:
        loaded = yaml.load(yaml_text, yaml.CBaseLoader)
    except (yaml.YAMLError, RecursionError):
        return None
    if not isinstance(loaded, dict):
        return None if yaml_text.strip() else {}
    return {key.lower(): value for key, value in loaded.items()}


@dataclass(frozen=True)
class NoteText:
    #: The front matter as it was written, with its rules.
    front: str = ""
    #: Without the line end that finishes the file.
    body: str = ""
    mark: bytes = b""
    newline: str = "\n"
    #: The line of the first byte that is not text, which `body` shows as U+FFFD.
    garbled: int | None = None

    @classmethod
    def parse(cls, content: bytes) -> Self:
        mark = next(filter(content.startswith, _MARKS), b"")
        encoding = _MARKS.get(mark, "utf-8")
        text = content[len(mark) :].decode(encoding, "replace")
        whole = "\ufffd" not in text or mark + text.encode(encoding) == content
        ending = re.search(r"\r\n|\n|\r", text)
        newline = ending[0] if ending else "\n"
        text = text.replace(newline, "\n")
        found = _FRONT.match(text[:_LONGEST_FRONT])
        fields = _fields(found["yaml"]) if found else None
        front = found[0] if found and fields is not None else ""
        garbled = None if whole else text.count("\n", 0, text.index("\ufffd")) + 1
        parsed = cls(front, text[len(front) :].removesuffix("\n"), mark, newline, garbled)
        vars(parsed)["fields"] = fields or {}
        return parsed

    @cached_property
    def fields(self) -> dict[str, Any]:
        found = _FRONT.match(self.front)
        return (found and _fields(found["yaml"])) or {}

    def field(self, name: str) -> str | None:
        """The original keeps its own fields in a block."""
        places = self.fields, self.fields.get("blink")
        values = (each.get(name) for each in places if isinstance(each, dict))
        return next((each for each in values if each and isinstance(each, str)), None)

    def title(self, otherwise: str) -> str:
        heading = _HEADING.match(self.body[:_LONGEST_FRONT])
        title = self.field("title") or (heading[1].rstrip("# \t") if heading else otherwise)
        return " ".join(title.split())[:LONGEST_TITLE]

    @property
    def tags(self) -> list[str]:
        written = self.fields.get("tags", [])
        tags = written.split(",") if isinstance(written, str) else written
        return [name for each in tags if isinstance(each, str) and (name := each.strip().lstrip("#"))]

    def with_field(self, name: str, value: str | list[str]) -> Self:
        """Every other line of the front matter stays as it is. An empty value removes the field."""
        *lines, rule = (self.front or "---\n---").removesuffix("\n").split("\n")
        # YAML reads these characters only as escapes.
        quoted = re.sub(
            "[\x7f-\x9f\u2028\u2029\ufffe\uffff]",
            lambda odd: f"\\u{ord(odd[0]):04x}",
            json.dumps(value, ensure_ascii=False),
        )
        line = f"{name}: {quoted}\n" if value else ""
        old = re.compile(rf"^{name}[ \t]*:.*\n(?:[ \t-].*\n)*", re.MULTILINE | re.IGNORECASE)
        front, replaced = old.subn(lambda _: line, "\n".join(lines) + "\n", 1)
        return replace(self, front=f"{front}{'' if replaced else line}{rule}\n")

    def encoded(self, text: str) -> bytes:
        if self.newline != "\n":
            text = re.sub(r"\r?\n", self.newline, text)
        return text.encode(_MARKS.get(self.mark, "utf-8"))

    def content(self) -> bytes:
        # A body that opens with a rule must not be taken for front matter when it is read again.
        front = self.front or ("---\n---" if _FRONT.match(self.body[:_LONGEST_FRONT]) else "")
        return self.mark + self.encoded("".join(each + "\n" for each in (front.removesuffix("\n"), self.body) if each))

    def addition(self, content: bytes, text: str) -> bytes:
        """What to put after the file's content so that the text stands on lines of its own."""
        ends = self.encoded("\n"), replace(self, newline="\n").encoded("\n")
        ended = content == self.mark or content.endswith(ends)
        return self.encoded(("" if ended else "\n") + text + "\n")
