"""How a number of windows share an area. Pure."""

import math
from typing import Literal

from lattices.core.desktop.geometry import Rect
from lattices.core.domains.windows.placement import Region

Strategy = Literal["balanced", "mosaic"]
_MAIN_SHARE = 0.6


def row_lengths(count: int) -> list[int]:
    """Windows per row: as even as can be, with the longer rows on top."""
    if count > 12:
        rows = math.ceil(count / math.ceil(math.sqrt(1.5 * count)))
    else:
        rows = 1 if count <= 3 else 3 if count in (9, 11, 12) else 2
    return [count // rows + (row < count % rows) for row in range(rows)]


def cells(count: int, area: Rect, strategy: Strategy = "balanced") -> list[Rect]:
    """Frames that fill the area, row by row. In a mosaic the first is large, and the rest share what is left."""
    if strategy == "mosaic" and count > 1:
        main, rest = Region(0, 0, _MAIN_SHARE, 1).within(area), Region(_MAIN_SHARE, 0, 1, 1).within(area)
        return [main, *_rows([1] * (count - 1) if count <= 4 else row_lengths(count - 1), rest)]
    return _rows(row_lengths(count), area)


def _rows(lengths: list[int], area: Rect) -> list[Rect]:
    return [
        Region(column / length, row / len(lengths), (column + 1) / length, (row + 1) / len(lengths)).within(area)
        for row, length in enumerate(lengths)
        for column in range(length)
    ]
