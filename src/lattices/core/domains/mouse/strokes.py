"""What the pointer drew while a button was down. Pure."""

import itertools
import math
from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec

from lattices.core.api import Model

Spot = tuple[float, float]
Shape = Literal[
    "l-shape-down-left",
    "l-shape-down-right",
    "l-shape-up-left",
    "l-shape-up-right",
    "reverse-l-left-down",
    "reverse-l-right-down",
    "v-shape",
    "reverse-v",
    "z-shape",
    "u-shape",
    "circle",
]

_SAMPLES = 32
#: In a square of side 1: how far a stroke's points may lie from a shape's, on average.
_FARTHEST = 0.14
#: How much longer than the straight way a drag may be.
_DETOUR = 1.3
_ROUNDNESS = 0.25
_OUTLINES: dict[Shape, list[Spot]] = {
    "l-shape-down-left": [(1, 0), (1, 1), (0, 1)],
    "l-shape-down-right": [(0, 0), (0, 1), (1, 1)],
    "l-shape-up-left": [(1, 1), (1, 0), (0, 0)],
    "l-shape-up-right": [(0, 1), (0, 0), (1, 0)],
    "reverse-l-left-down": [(1, 0), (0, 0), (0, 1)],
    "reverse-l-right-down": [(0, 0), (1, 0), (1, 1)],
    "v-shape": [(0, 0), (0.5, 1), (1, 0)],
    "reverse-v": [(0, 1), (0.5, 0), (1, 1)],
    "z-shape": [(0, 0), (1, 0), (0, 1), (1, 1)],
    "u-shape": [(0, 0), (0, 0.75), (0.25, 1), (0.75, 1), (1, 0.75), (1, 0)],
}
_EITHER_WAY = ("v-shape", "reverse-v", "u-shape")


class Tuning(Model, omit_defaults=False):
    """In pixels: a drag goes at least `dragThreshold`, and a click at most `holdTolerance`. A drag's main axis is
    `axisBias` times its other."""

    drag_threshold: Annotated[float, msgspec.Meta(ge=1, le=5000)] = 68
    hold_tolerance: Annotated[float, msgspec.Meta(ge=0, le=500)] = 10
    axis_bias: Annotated[float, msgspec.Meta(ge=1, le=100)] = 1.2


def readings(path: Sequence[Spot], tuning: Tuning) -> list[str]:
    """What a stroke can be taken for, likeliest first: `click`, a shape, or a drag's direction."""
    if all(math.dist(path[0], each) <= tuning.hold_tolerance for each in path):
        return ["click"]
    return [each for each in (_shape(path, tuning), _direction(path, tuning)) if each]


def _direction(path: Sequence[Spot], tuning: Tuning) -> str | None:
    across, down = path[-1][0] - path[0][0], path[-1][1] - path[0][1]
    far, aside = max(abs(across), abs(down)), min(abs(across), abs(down))
    detour = _length([*_resampled(path)[::4], path[-1]]) > _DETOUR * math.hypot(across, down)
    if far < tuning.drag_threshold or far < aside * tuning.axis_bias or detour:
        return None
    return ("right" if across > 0 else "left") if far == abs(across) else "down" if down > 0 else "up"


def _shape(path: Sequence[Spot], tuning: Tuning) -> Shape | None:
    (left, right), (top, bottom) = ((min(each), max(each)) for each in zip(*path, strict=True))
    w, h = right - left, bottom - top
    if min(w, h) < max(tuning.drag_threshold / 2, max(w, h) / 4):
        return None
    drawn = _resampled([((x - left) / w, (y - top) / h) for x, y in path])
    if _is_round(drawn):
        return "circle"

    def distance(shape: Shape) -> float:
        outline = _resampled(_OUTLINES[shape])
        ways = (outline, outline[::-1]) if shape in _EITHER_WAY else (outline,)
        return min(sum(map(math.dist, drawn, way)) for way in ways) / _SAMPLES

    nearest = min(_OUTLINES, key=distance)
    return nearest if distance(nearest) <= _FARTHEST else None


def _is_round(drawn: list[Spot]) -> bool:
    angles = [math.atan2(y - 0.5, x - 0.5) for x, y in drawn]
    swept = sum(math.remainder(after - before, math.tau) for before, after in itertools.pairwise(angles))
    return abs(swept) > 0.85 * math.tau and all(abs(math.dist(each, (0.5, 0.5)) - 0.5) < _ROUNDNESS for each in drawn)


def _length(path: Sequence[Spot]) -> float:
    return sum(itertools.starmap(math.dist, itertools.pairwise(path)))


def _resampled(path: Sequence[Spot]) -> list[Spot]:
    """Points at equal distances along it, so that the hand's speed does not matter."""
    step, walked, points = _length(path) / (_SAMPLES - 1), 0.0, [path[0]]
    for start, end in itertools.pairwise(path):
        length = math.dist(start, end)
        while length and len(points) < _SAMPLES - 1 and len(points) * step <= walked + length:
            part = (len(points) * step - walked) / length
            points.append((start[0] + (end[0] - start[0]) * part, start[1] + (end[1] - start[1]) * part))
        walked += length
    return [*points, path[-1]]
