"""Where a dragged window would land. In the desktop's pixels, and without Qt."""

from collections.abc import Sequence
from typing import NamedTuple

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Display, display_of
from lattices.core.domains.windows.placement import NAMES

#: Parts of a display's width or height.
_EDGE, _CORNER, _MAGNET = 0.06, 0.25, 0.015
_SMALLEST = 120


class Drop(NamedTuple):
    frame: Rect
    display: int
    #: The position that it snapped to.
    name: str | None = None


def moved(frame: Rect, pointer: tuple[int, int], displays: Sequence[Display]) -> Drop:
    """At a display's side it takes that half, in a corner that quarter, and at the top everything."""
    display = min(displays, key=lambda each: _distance(each.frame, *pointer))
    area, whole = display.visible_frame, display.frame
    if name := _zone((pointer[0] - whole.x) / whole.w, (pointer[1] - whole.y) / whole.h):
        return Drop(NAMES[name].within(area), display.display_index, name)
    return Drop(frame.kept_inside(area), display.display_index)


def resized(frame: Rect, corner: tuple[int, int], displays: list[Display]) -> Drop:
    """The corner is drawn to the halves, thirds and ends of the work area."""
    display = displays[display_of(frame, displays)]
    area = display.visible_frame
    right = max(frame.x + _SMALLEST, _drawn_to_a_line(corner[0], area.x, area.w))
    bottom = max(frame.y + _SMALLEST, _drawn_to_a_line(corner[1], area.y, area.h))
    return Drop(Rect.between(frame.x, frame.y, right, bottom), display.display_index)


def _distance(frame: Rect, x: int, y: int) -> int:
    return max(frame.x - x, 0, x - frame.right + 1) + max(frame.y - y, 0, y - frame.bottom + 1)


def _zone(across: float, down: float) -> str | None:
    def end(part: float, reach: float, names: tuple[str, str]) -> str | None:
        return names[0] if part < reach else names[1] if part > 1 - reach else None

    sides, ends = ("left", "right"), ("top", "bottom")
    at_side, at_end = end(across, _EDGE, sides), end(down, _EDGE, ends)
    near_side, near_end = end(across, _CORNER, sides), end(down, _CORNER, ends)
    if (at_side or at_end) and near_side and near_end:
        return f"{near_end}-{near_side}"
    return at_side or ("maximize" if at_end == "top" else at_end)


def _drawn_to_a_line(at: int, start: int, length: int) -> int:
    lines = (start + round(length * part) for part in (1 / 3, 1 / 2, 2 / 3, 1))
    return next((each for each in lines if abs(each - at) < length * _MAGNET), min(at, start + length))
