"""Where the pins of a spot go. Pure."""

from typing import NamedTuple

from lattices.core.desktop.geometry import Rect

GAP = 12
#: Once a display is full, further pins lie on the others, each layer a little aside.
_ASIDE = 28


class Size(NamedTuple):
    w: int
    h: int


def stacked(spot: str, sizes: list[Size], area: Rect) -> list[Rect]:
    """Columns that begin at the spot and go on towards the other side."""
    room = area.grown(-GAP, -GAP, -GAP, -GAP)
    frames: list[Rect] = []
    taken = aside = 0
    for number, column in enumerate(_columns(sizes, room.h)):
        width, height = max(each.w for each in column), sum(each.h + GAP for each in column) - GAP
        if taken and taken + width > room.w:
            taken, aside = 0, aside + _ASIDE
        above = aside if "top" in spot else -aside if "bottom" in spot else aside + (room.h - height) // 2
        for w, h in column:
            if "left" in spot or "right" in spot:
                x = room.x + taken + aside if "left" in spot else room.right - taken - aside - w
            else:
                x = (
                    room.x
                    + (room.w - w) // 2
                    + aside
                    + (taken // 2 + (width + GAP) // 2 * (number % 2)) * (-1) ** number
                )
            y = room.bottom + above - h if "bottom" in spot else room.y + above
            frames.append(Rect(x, y, w, h).kept_inside(room))
            above += -h - GAP if "bottom" in spot else h + GAP
        taken += width + GAP
    return frames


def _columns(sizes: list[Size], height: int) -> list[list[Size]]:
    columns: list[list[Size]] = []
    for size in sizes:
        if not columns or sum(each.h + GAP for each in columns[-1]) + size.h > height:
            columns.append([])
        columns[-1].append(size)
    return columns
