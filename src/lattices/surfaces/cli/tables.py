"""Results as people read them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lattices.core.api import Model
from lattices.core.link.inert import inert

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COLOUR = re.compile(r"(\x1b\[[0-9;:]*m)")
_ONE_CELL_EACH = re.compile("[\x00-\u02ff–—•…]*")
_NARROWEST = 12
_GAP = "  "


def _width(text: str) -> int:
    if text.isascii() or _ONE_CELL_EACH.fullmatch(text):
        return len(text)
    import wcwidth  # its tables take 3 MB of the daemon

    return wcwidth.wcswidth(text)


def _fit(text: str, width: int) -> str:
    if text.isascii() and len(text) <= width:
        return text.ljust(width)
    if _width(text) > width:
        text = text[:width]
        while _width(text) >= width:
            text = text[:-1]
        text += "…"
    return text + " " * (width - _width(text))


def _cell(value: object) -> str:
    match value:
        case str() if value.isprintable():
            return value
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case list() | tuple():
            return ", ".join(map(_cell, value))
        case dict():
            return " ".join(f"{_cell(key)}={_cell(each)}" for key, each in value.items())
        case Model() if not _has_wording(value):
            return _cell({name: getattr(value, name) for name in value.columns.split() or value.__struct_fields__})
    return _CONTROL.sub(" ", str(value))


def _has_wording(value: Model) -> bool:
    return type(value).__str__ is not object.__str__


@dataclass
class Page:
    #: The terminal's, or 0 for a pipe, where nothing is cut.
    width: int = 0
    colour: bool = False

    def render(self, result: Model) -> str:
        """A result's own wording if it has one; else its plain fields, and then a table for each list of models."""
        if parts := result.parts():
            return "\n".join(map(self.render, parts))
        if _has_wording(result) and not result.columns:
            return self._worded(result)
        plain, tables = [], []
        for name in result.__struct_fields__:
            value = getattr(result, name)
            rows = list(value.values()) if isinstance(value, dict) else value
            if isinstance(rows, list) and all(isinstance(each, Model) for each in rows):
                tables.append((name, rows))
            elif value is not None:
                plain.append([name.replace("_", " "), _cell(value)])
        if len(tables) == 1 and not plain and not tables[0][1]:
            return result.when_none
        blocks = [self._aligned(plain, dim_first=True)] if plain else []
        for name, rows in tables:
            heading = f"{self._styled(name.replace('_', ' ').capitalize(), 1)}\n" if plain or len(tables) > 1 else ""
            blocks += [heading + self._table(rows)] if rows else []
        return "\n\n".join(blocks)

    def _worded(self, result: Model) -> str:
        """A pipe gets the exact text. A terminal would obey what a page, a title or another machine put in it."""
        if not self.width:
            return str(result)
        pieces = _COLOUR.split(str(result)) if result.keeps_colours else [str(result)]
        return "".join(each if at % 2 else inert(each) for at, each in enumerate(pieces))

    def _table(self, rows: Sequence[Model]) -> str:
        declared = rows[0].columns.split() or rows[0].__struct_fields__
        names = [name for name in declared if any(getattr(row, name) is not None for row in rows)]
        cells = [[_cell(getattr(row, name)) for name in names] for row in rows]
        header, *lines = self._aligned([[name.replace("_", " ").upper() for name in names], *cells]).split("\n")
        return "\n".join([self._styled(header, 2), *lines])

    def _aligned(self, rows: list[list[str]], *, dim_first: bool = False) -> str:
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        room = self.width - len(_GAP) * (len(widths) - 1)
        while self.width and sum(widths) > room and max(widths) > _NARROWEST:
            widest = widths.index(max(widths))
            widths[widest] -= max(1, (sum(widths) - room) // len(widths))
            widths[widest] = max(widths[widest], _NARROWEST)
        lines = []
        for row in rows:
            first, *rest = map(_fit, row, widths)
            lines.append(_GAP.join([self._styled(first, 2) if dim_first else first, *rest]).rstrip())
        return "\n".join(lines)

    def _styled(self, text: str, style: int) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour else text
