"""The Show, "Loom": drops fall, threads are woven, one snags and asks, and a press lets the cloth run out.

A scene gives the colour at a column and row for each step. Row -1 is the top rail, and column 8 the right one.
"""

from collections.abc import Callable

from generate.pad.score import BAR, BARS, DROPS, STEP_MS
from lattices.core.agents.frame import GLYPHS
from lattices.core.agents.slots import ACCENTS
from lattices.core.pad.manifests import Cue, Dimensions, Hue, PerformanceManifest, Picture, Soundtrack

#: A colour's name, and its brightness from 0 to FULL.
Light = tuple[str, int]
FULL = 4
DARK: Light = ("", 0)

_RGB = {
    "cyan": (0, 210, 255),
    "magenta": (255, 50, 225),
    "lime": (160, 255, 20),
    "orange": (255, 120, 20),
    "violet": (150, 90, 255),
    "teal": (0, 255, 180),
    "rose": (255, 70, 120),
    "sky": (70, 150, 255),
    "waiting_for_approval": (255, 175, 20),
    "success": (40, 255, 110),
}
_RAINBOW = ("rose", "orange", "lime", "teal", "cyan", "sky", "violet", "magenta")


def _brightest(*lights: Light) -> Light:
    return max((DARK, *lights), key=lambda light: light[1])


def _glyph(state: str, x: int, y: int) -> bool:
    return 0 <= y < 8 and x < 7 and GLYPHS[state].split()[y][x] == "#"


def _rain(step: int, x: int, y: int) -> Light:
    rings = (
        (("sky", "cyan", "violet", "teal")[index], FULL - (step - start) // 2)
        for index, (start, column, row) in enumerate(DROPS)
        if step >= start
        and (step - start) ** 2 - (step - start)
        <= (x - column) ** 2 + (y - row) ** 2
        <= (step - start) ** 2 + (step - start)
    )
    return _brightest(*rings)


def _weave(step: int, x: int, y: int) -> Light:
    """Each row's shuttle crosses in turn, and leaves its thread over every other warp."""
    if y < 0:
        return "sky", FULL if x == step % 8 else 1
    if x == 8:
        return ACCENTS[y], FULL if y == min(7, step // 4) else 2 * (y < step // 4)
    behind = 2 * (step - 4 * y) + 1 - (7 - x if y % 2 else x)
    if behind < 0:
        return "sky", int(x % 2 == 0)
    return ACCENTS[y], FULL if behind < 2 else 3 if behind < 4 else 2 - (x + y) % 2


def _snag(step: int, x: int, y: int) -> Light:
    if (x, y) == (0, -1):
        return "success", FULL if step >= 3 else 0
    if step >= 12 and x + y + 1 <= 5 * (step - 11):
        return "success", FULL if x + y + 1 > 5 * (step - 12) else 1
    if _glyph("waiting_for_approval", x, y):
        return "waiting_for_approval", FULL if step % 6 < 3 else 3
    return (ACCENTS[y], 1) if 0 <= y < 8 and x < 8 and step < 3 and (x + y) % 2 == 0 else DARK


def _cloth(step: int, x: int, y: int) -> Light:
    if step >= BAR and _glyph("success", x, y):
        return "success", min(FULL, 2 * BAR - step)
    return _RAINBOW[(x + y - step) // 2 % 8], min(FULL - (x + y) % 2, (BAR + 9 - step - abs(x - 3) // 2) // 3)


_ACTS: tuple[tuple[str, str, int, Callable[[int, int, int], Light]], ...] = (
    ("Rain", "A few ideas land.", 1, _rain),
    ("Weave", "Eight agents take a thread each.", 2, _weave),
    ("Snag", "One of them needs you.", 1, _snag),
    ("Cloth", "One press, and it all runs.", 2, _cloth),
)


def _hue(light: Light) -> Hue:
    name, level = light
    if not level:
        return Hue([0, 0, 0], "off")
    shades = ("unselected", "selected") if name in ACCENTS else ("summary", "primary")
    fallback = f"{'accent' if name in ACCENTS else 'state'}:{name}:{shades[level > 2]}"
    return Hue([each * (0, 22, 42, 70, 100)[level] // 100 for each in _RGB[name]], fallback)


def manifest() -> PerformanceManifest:
    palette, cues = {DARK: 0}, []

    def index(light: Light) -> int:
        return palette.setdefault(light if light[1] > 0 else DARK, len(palette))

    for act, (_, caption, bars, scene) in enumerate(_ACTS):
        for step in range(bars * BAR):
            top, *rows = ([index(scene(step, x, y)) for x in range(8 + (y >= 0))] for y in range(-1, 8))
            cues.append(Cue(act, STEP_MS, caption, Picture([row[:8] for row in rows], top, [row[8] for row in rows])))
    length = BARS * BAR * STEP_MS
    return PerformanceManifest(
        schema_version=1,
        kind="performance",
        id="loom",
        title="Loom",
        dimensions=Dimensions((8, 8), 8, 8),
        duration_ms=length,
        acts=[name for name, *_ in _ACTS],
        palette=list(map(_hue, palette)),
        cues=cues,
        audio=Soundtrack("show.wav", "audio/wav", length),
    )
