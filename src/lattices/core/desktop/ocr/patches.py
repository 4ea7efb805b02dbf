"""Cutting a picture of a screen into the patches that may each be a run of text.

Tesseract's own page layout is made for paper, and loses half the words of a screen.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lattices.core.desktop.geometry import Rect

Grey = NDArray[np.uint8]
Mask = NDArray[np.bool_]

_CONTRAST = 36
#: An upright edge this long is a border and no letter's stem.
_BORDER = 22
_SHORTEST, _DEEPEST = 5, 8
_WIDEST_SPACE = 24
_CURSOR_EDGES, _SHORTEST_CURSOR = 4, 9


def patches(grey: Grey) -> list[Rect]:
    """In reading order."""
    left, right = grey[:, :-1], grey[:, 1:]
    edges = np.maximum(left, right) - np.minimum(left, right) > _CONTRAST
    edges &= ~_borders(edges)
    return list(_cut(edges, Rect(0, 0, edges.shape[1], edges.shape[0]), _DEEPEST))


def _borders(edges: Mask) -> Mask:
    long, steps, length = edges.copy(), [], 1
    while length < _BORDER:
        steps.append(step := min(length, _BORDER - length))
        long[:-step] &= long[step:]
        long[-step:] = False
        length += step
    for step in steps:
        long[step:] |= long[:-step]
    return long


def _cut(edges: Mask, area: Rect, depth: int) -> Iterator[Rect]:
    """Split at empty rows, then at wide empty columns, and each piece again until none splits."""
    part = edges[area.y : area.bottom, area.x : area.right]
    for top, bottom in _bands(part):
        if bottom - top < _SHORTEST:
            continue
        for start, end in _runs(part[top:bottom].max(axis=0), min(max(12, bottom - top + 3), _WIDEST_SPACE)):
            piece = Rect(area.x + start, area.y + top, end - start, bottom - top)
            if piece != area and depth:
                yield from _cut(edges, piece, depth - 1)
            elif piece.w > 2:
                yield piece


def _bands(part: Mask) -> list[tuple[int, int]]:
    """The runs of rows with ink. The dots and accents just above a line belong to it."""
    bands: list[tuple[int, int]] = []
    for top, bottom in _runs(_inked_rows(part), 1):
        dots = bands and bands[-1][1] - bands[-1][0] <= 3 and top - bands[-1][1] <= 2
        bands.append((bands.pop()[0] if dots else top, bottom))
    return bands


def _inked_rows(part: Mask) -> Mask:
    """Not those with only a caret or a terminal's cursor, which would tie two lines of text together."""
    counts = part.sum(axis=1)
    inked: Mask = counts > 0
    if counts.max(initial=0) > 4 * _CURSOR_EDGES:
        for top, bottom in _runs(inked & (counts <= _CURSOR_EDGES), 1):
            rows = part[top:bottom]
            if len(rows) > _SHORTEST_CURSOR and (rows[1:] == rows[:-1]).all(axis=1).sum() >= _SHORTEST_CURSOR:
                tall = rows[:, rows.sum(axis=0) < _SHORTEST_CURSOR]
                inked[top:bottom] = tall.max(axis=1, initial=False)
    return inked


def _runs(inked: Mask, gap: int) -> list[tuple[int, int]]:
    at = np.flatnonzero(inked)
    if not at.size:
        return []
    breaks = np.flatnonzero(np.diff(at) > gap)
    starts, ends = [at[0], *at[breaks + 1]], [*at[breaks], at[-1]]
    return [(int(start), int(end) + 1) for start, end in zip(starts, ends, strict=True)]
