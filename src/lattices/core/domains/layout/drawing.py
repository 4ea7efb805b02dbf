"""The desk, drawn in characters."""

import functools
import operator
import re
from typing import Annotated

import msgspec

from lattices.core.api import Text, verb
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Scene, Window
from lattices.core.domains.desktop.desk import Desk

#: The CLI fills a parameter of this format with its terminal's width.
Columns = Annotated[int, msgspec.Meta(ge=1, le=10_000, extra_json_schema={"format": "columns"})]

_DISPLAY, _WINDOW, _FRONT = "······", "┌┐└┘─│", "╔╗╚╝═║"
_PLAIN = re.compile(f"[ -~×…{_DISPLAY}{_WINDOW}{_FRONT}]*")
_NARROWEST, _WIDEST, _TALLEST = 20, 160, 30
#: A character is about twice as tall as it is wide.
_TALLNESS = 2


class _Canvas:
    def __init__(self, world: Rect, width: int) -> None:
        self._world = world
        self._scale = min(width / world.w, _TALLEST * _TALLNESS / world.h)
        self._size = self._cells(world)
        self._rows = [[" "] * self._size.w for _ in range(self._size.h)]

    def box(self, frame: Rect, strokes: str, *labels: str) -> None:
        """The first label goes in the top edge, and the others below it."""
        box = self._cells(frame) & self._size
        if box.w < 2 or box.h < 2:
            return
        for y in range(box.y, box.bottom):
            edge = {box.y: strokes[:2] + strokes[4], box.bottom - 1: strokes[2:5]}.get(y, strokes[5] * 2 + " ")
            self._write(box.x, y, edge[0] + edge[2] * (box.w - 2) + edge[1])
        for y, label in zip(range(box.y, box.bottom - 1), labels, strict=False):
            self._write(box.x + 1, y, _cut(f" {label} ", box.w - 2))

    def __str__(self) -> str:
        return "\n".join("".join(row).rstrip() for row in self._rows)

    def _cells(self, frame: Rect) -> Rect:
        across = [round((x - self._world.x) * self._scale) for x in (frame.x, frame.right)]
        down = [round((y - self._world.y) * self._scale / _TALLNESS) for y in (frame.y, frame.bottom)]
        return Rect.between(across[0], down[0], across[1], down[1])

    def _write(self, x: int, y: int, text: str) -> None:
        """A wide character fills two cells, of which the second is empty. Half of one becomes a space."""
        row = self._rows[y]
        cells = list(text) if _is_plain(text) else [cell for each in text for cell in (each, "")[: _width(each)]]
        if cells and not row[x]:
            row[x - 1] = " "
        row[x : x + len(cells)] = cells
        if row[x + len(cells) : x + len(cells) + 1] == [""]:
            row[x + len(cells)] = " "


def _is_plain(text: str) -> bool:
    """Whether each character surely fills one cell, which saves asking about each."""
    return bool(_PLAIN.fullmatch(text))


def _width(text: str) -> int:
    from wcwidth import wcwidth

    return sum(max(0, wcwidth(each)) for each in text)


def _cut(text: str, width: int) -> str:
    if _is_plain(text):
        return text if len(text) <= width else text[: max(0, width - 1)] + "…" * bool(width)
    text = "".join(each for each in text[: 2 * width + 2] if _width(each))
    if _width(text) <= width:
        return text
    while text and _width(text) >= width:
        text = text[:-1]
    return text + "…" * bool(width)


def _title(window: Window) -> str:
    return window.title.replace(f"[lattices:{window.lattices_session}]", f"{window.lattices_session}:")


def draw(scene: Scene, width: int) -> str:
    width = min(max(width, _NARROWEST), _WIDEST)
    canvas = _Canvas(functools.reduce(operator.or_, (each.frame for each in scene.displays)), width)
    for display in scene.displays:
        canvas.box(display.frame, _DISPLAY, f"display {display.display_index}")
    showing = list(enumerate((each for each in scene.windows if each.is_on_screen), 1))
    for number, window in reversed(showing):
        canvas.box(
            window.frame, _FRONT if window.wid == scene.active else _WINDOW, f"{number} {window.app}", _title(window)
        )
    rows = [(str(number), str(each.wid), str(each.frame), f"{each.app}  {_title(each)}") for number, each in showing]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    legend = [_cut("  ".join([*map(str.ljust, row[:-1], widths), row[-1]]), width) for row in rows]
    unseen = len(scene.windows) - len(showing)
    return "\n".join([str(canvas), *legend, *[f"{unseen} more minimized or on other spaces"] * bool(unseen)])


@verb("desktop.map", listing="rare")
async def draw_map(desk: Desk, width: Columns = 80) -> Text:
    """Draw the displays and the windows on them to scale, in text. The focused one has a double line.

    width: In characters.

    $ lattices map
    """
    return Text(draw(desk.scene, width))
