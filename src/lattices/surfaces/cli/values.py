"""Turning a word on the command line into a value of a parameter's schema."""

import json
import math
import re
from typing import Any

import click
from click.shell_completion import CompletionItem

_METAVARS = {"integer": "N", "number": "N", "object": "JSON"}


class Value(click.ParamType):  # type: ignore[type-arg]
    name = "value"

    def __init__(self, schema: dict[str, Any]) -> None:
        self.is_switch = schema.get("type") == "boolean"
        self.is_list = schema.get("type") == "array"
        self.is_columns = schema.get("format") == "columns"
        self._schema = schema.get("items", {}) if self.is_list else schema
        choices = self._schema.get("anyOf", [self._schema])
        self._kinds = {each.get("type") for each in choices}
        self._words = [word for each in choices for word in each.get("enum", ())]
        self._takes_any_text = any(each.get("type") == "string" and "enum" not in each for each in choices)

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        if choices := self._schema.get("enum"):
            return "|".join(map(str, choices))
        if numbers := self._number_fields():
            return ",".join(numbers).upper()
        return _METAVARS.get(self._schema.get("type", ""), "TEXT")

    @property
    def is_words(self) -> bool:
        """Whether it takes the rest of the command line, so that it needs no quotes."""
        return self._schema.get("format") == "words"

    def suggests(self, words: list[str]) -> bool:
        """Whether one of the words is among the parameter's examples, as `left` is for a placement."""
        return any(word in self._schema.get("examples", ()) for word in words)

    def fits(self, word: str) -> bool:
        try:
            self._read(word)
        except ValueError:
            return False
        return bool(re.search(self._schema.get("pattern", ""), word))

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            if not self.is_list:
                return self._read(value)
            if value.startswith("[") and isinstance(listed := _json(value), list):
                return listed
            return [self._read(each) for each in (value.split(",") if self._kinds == {"integer"} else [value])]
        except ValueError as error:
            self.fail(f"{value[:100]!r} is not {error}.", param, ctx)

    def joined(self, given: Any) -> Any:
        """A list's flag may be repeated."""
        return [each for part in given for each in part] if self.is_list else given

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        if self._schema.get("format") == "path":
            return [CompletionItem(incomplete, type="file")]
        words = self._schema.get("enum") or self._schema.get("examples", ())
        return [CompletionItem(each) for each in words if str(each).startswith(incomplete)]

    def _number_fields(self) -> list[str]:
        fields = self._schema.get("properties", {})
        return list(fields) if all(each.get("type") in ("integer", "number") for each in fields.values()) else []

    def _read(self, word: str) -> Any:
        """Raises a ValueError that says what was wanted."""
        if (choices := self._schema.get("enum")) and word not in map(str, choices):
            raise ValueError(f"one of {', '.join(map(str, choices))}")
        if self._kinds <= {"integer", "number"}:
            return _number(word, whole=self._kinds == {"integer"})
        if (fields := self._number_fields()) and not word.lstrip().startswith("{"):
            if word.count(",") + 1 != len(fields):
                raise ValueError(",".join(fields))
            return {name: _number(each, whole=False) for name, each in zip(fields, word.split(","), strict=True)}
        if self._kinds == {"object"} or ("object" in self._kinds and word.lstrip().startswith("{")):
            if not isinstance(found := _json(word), dict):
                raise ValueError("a JSON object")
            return found
        return word if self._takes_any_text or word in self._words else _json(word)


def _json(word: str) -> Any:
    """The value that a word spells in JSON, or else the word."""
    try:
        return json.loads(word, parse_constant=str)
    except (ValueError, RecursionError):
        return word


def _number(word: str, *, whole: bool) -> float:
    try:
        return int(word, 16 if word.lower().startswith("0x") else 10)
    except ValueError:
        if not whole and isinstance(number := _json(word), float) and math.isfinite(number):
            return number
    raise ValueError("a whole number" if whole else "a number")
