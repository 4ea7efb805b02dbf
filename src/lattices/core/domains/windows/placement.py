"""The placement grammar. Pure: a placement and a work area go in, and a frame comes out."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import msgspec

from lattices.core.api import LatticesError, Model, nearest
from lattices.core.api.spelling import did_you_mean
from lattices.core.api.wording import complaint
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Window

MOST_CELLS = 100
FARTHEST = 16_384
_SLACK = 1.0001
_FORMS = "Use a name such as left or top-right, a cell such as 3x2:1,2, or {kind: frame, x, y, w, h}."
_CELLS = re.compile(r"(grid:)?(\d{1,9})x(\d{1,9}):(\d{1,9}),(\d{1,9})(?:-(\d{1,9}),(\d{1,9}))?")
_NTH_CELL = re.compile(r"grid:(\d{1,9})\.(\d{1,9})")


class Region(NamedTuple):
    """Edges as fractions of a work area. Neighbours share an edge, so they round to the same pixel."""

    left: float
    top: float
    right: float
    bottom: float

    def within(self, area: Rect) -> Rect:
        def pixel(fraction: float, length: int) -> int:
            return math.floor(min(fraction, 1) * length + 0.500001)

        across = [area.x + pixel(edge, area.w) for edge in (self.left, self.right)]
        down = [area.y + pixel(edge, area.h) for edge in (self.top, self.bottom)]
        return Rect(across[0], down[0], max(1, across[1] - across[0]), max(1, down[1] - down[0]))

    @classmethod
    def of(cls, frame: Rect, area: Rect) -> "Region":
        """The region that a frame takes up, slid and cut to lie inside the area."""
        w, h = min(1, frame.w / area.w), min(1, frame.h / area.h)
        x, y = min(max(0, (frame.x - area.x) / area.w), 1 - w), min(max(0, (frame.y - area.y) / area.h), 1 - h)
        return cls(x, y, x + w, y + h)


class Fractions(Model, tag_field="kind", tag="fractions"):
    x: float
    y: float
    w: float
    h: float

    def __post_init__(self) -> None:
        inside = min(self.x, self.y) >= 0 and self.x + self.w <= _SLACK and self.y + self.h <= _SLACK
        if not (inside and min(self.w, self.h) > 0):
            raise ValueError("x, y, w and h are fractions of the work area, with a size and inside 0 to 1")

    def region(self) -> Region:
        return Region(self.x, self.y, self.x + self.w, self.y + self.h)


class LayoutWindow(Model):
    """A window of a layout. Unlike everywhere else, `display` counts from 1."""

    app: str
    tile: str | dict[str, Any] | None = None
    display: Annotated[int, msgspec.Meta(ge=1)] | None = None
    title: str | None = None


class Layout(Model):
    windows: list[LayoutWindow] = []


class Grid(Model):
    """grid.json, or a project's `grid`."""

    presets: dict[str, Fractions] = {}
    layouts: dict[str, Layout] = {}

    def regions(self) -> dict[str, Region]:
        return {normal_name(name): each.region() for name, each in self.presets.items()}


class _Cells(Model, tag_field="kind", tag="grid", forbid_unknown_fields=True):
    columns_: int = msgspec.field(name="columns")
    rows: int
    column: int
    row: int
    column_span: int = 1
    row_span: int = 1


class _Frame(Model, tag_field="kind", tag="frame", forbid_unknown_fields=True):
    x: Annotated[int, msgspec.Meta(ge=-FARTHEST, le=FARTHEST)]
    y: Annotated[int, msgspec.Meta(ge=-FARTHEST, le=FARTHEST)]
    w: Annotated[int, msgspec.Meta(ge=1, le=FARTHEST)]
    h: Annotated[int, msgspec.Meta(ge=1, le=FARTHEST)]


def cell(columns: int, rows: int, column: int, row: int, wide: int = 1, high: int = 1) -> Region:
    if not (0 < columns <= MOST_CELLS and 0 < rows <= MOST_CELLS):
        raise ValueError(f"a grid has 1 to {MOST_CELLS} columns and rows")
    if not (0 <= column < column + wide <= columns and 0 <= row < row + high <= rows):
        raise ValueError(f"the cell lies outside the {columns}×{rows} grid")
    return Region(column / columns, row / rows, (column + wide) / columns, (row + high) / rows)


def _names() -> dict[str, Region]:
    names = {"maximize": cell(1, 1, 0, 0), "center": Region(0.1, 0.1, 0.9, 0.9)}
    across = (("left", "right"), ("left-third", "center-third", "right-third"))
    for labels in (*across, ("first-fourth", "second-fourth", "third-fourth", "last-fourth")):
        for column, label in enumerate(labels):
            names[label] = cell(len(labels), 1, column, 0)
            names[f"top-{label}"] = cell(len(labels), 2, column, 0)
            names[f"bottom-{label}"] = cell(len(labels), 2, column, 1)
    for labels in (("top", "bottom"), ("top-third", "middle-third", "bottom-third")):
        names |= {label: cell(1, len(labels), 0, row) for row, label in enumerate(labels)}
    names |= {"left-quarter": cell(4, 1, 0, 0), "right-quarter": cell(4, 1, 3, 0)}
    return names | {"top-quarter": cell(1, 4, 0, 0), "bottom-quarter": cell(1, 4, 0, 3)}


NAMES = _names()
#: A placement as callers give it. The examples are what shells complete.
Placement = Annotated[str | dict[str, Any], msgspec.Meta(examples=list(NAMES))]
_SYNONYMS = {"upper-third": "top-third", "lower-third": "bottom-third", "max": "maximize"} | {
    f"{side}-half": side for side in ("left", "right", "top", "bottom")
}


def normal_name(text: str) -> str:
    return re.sub(r"[\s_]+", "-", text.strip().lower())


def parse(placement: Placement, presets: Mapping[str, Region]) -> Region | Rect:
    """A region of a work area, or a frame in pixels. A preset shadows a built-in name."""
    try:
        # Some models and MCP clients send an object as its JSON text wherever text is allowed too.
        if isinstance(placement, str) and placement.lstrip().startswith("{"):
            return _of_object(msgspec.json.decode(placement), presets)
        return _of_text(placement, presets) if isinstance(placement, str) else _of_object(placement, presets)
    except (ValueError, RecursionError) as error:
        shown = placement if isinstance(placement, str) else msgspec.json.encode(placement).decode()
        matches = nearest(normal_name(shown), [*presets, *NAMES])
        hint = did_you_mean(matches, _FORMS)
        message = f"Cannot place at {shown[:100]!r}: {complaint(error)}."
        raise LatticesError("invalid_placement", message, hint, matches) from None


def frame_in(area: Rect, placement: Region | Rect, window: Window | None = None) -> Rect:
    """The outline that a placement gives a window. A region holds all of it, and pixels are its `frame`."""
    if isinstance(placement, Region):
        return placement.within(area)
    return window.outline_for(placement) if window else placement


def _of_text(text: str, presets: Mapping[str, Region]) -> Region:
    name = normal_name(text)
    if region := presets.get(name) or presets.get(_SYNONYMS.get(name, "")) or NAMES.get(_SYNONYMS.get(name, name)):
        return region
    if cells := _CELLS.fullmatch(name):
        first = 0 if cells[1] else 1
        left, right = sorted(int(each) - first for each in (cells[4], cells[6] or cells[4]))
        top, bottom = sorted(int(each) - first for each in (cells[5], cells[7] or cells[5]))
        try:
            return cell(int(cells[2]), int(cells[3]), left, top, right - left + 1, bottom - top + 1)
        except ValueError as error:
            raise ValueError(f"{error}; this form counts from {first}") from None
    if nth := _NTH_CELL.fullmatch(name):
        side = int(nth[1])
        row, column = divmod(int(nth[2]) - 1, side or 1)
        return cell(side, side, column, row)
    raise ValueError("no position or preset has that name")


def _of_object(fields: dict[str, Any], presets: Mapping[str, Region]) -> Region | Rect:
    kind = normal_name(str(fields.get("kind", "")))
    if kind in ("tile", "named", "position"):
        return _of_text(str(fields.get("value", "")), presets)
    if kind not in ("grid", "fractions", "frame"):
        raise ValueError("its kind must be tile, grid, fractions or frame")
    match given := msgspec.convert(fields | {"kind": kind}, _Cells | Fractions | _Frame, strict=False):
        case _Cells():
            return cell(given.columns_, given.rows, given.column, given.row, given.column_span, given.row_span)
        case _Frame():
            return Rect(given.x, given.y, given.w, given.h)
        case _:
            assert isinstance(given, Fractions)
            return given.region()
