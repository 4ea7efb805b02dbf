"""The Show's music: six bars, on the grid of steps that the lights follow."""

from collections.abc import Iterator

from lattices.core.pad.synth import BELL, FLUTE, REED, Clip, Tone, render

STEP_MS = 125
BAR = 16
BARS = 6
#: Low, to keep the file small. The highest harmonic here is under 5 kHz.
RATE = 11_025

_A_MINOR, _F, _C, _G = (57, 60, 64, 69), (53, 57, 60, 65), (48, 55, 60, 64), (55, 59, 62, 67)
#: The step, and the column and row, of each raindrop. Its column is also its note.
DROPS = ((0, 3, 3), (5, 6, 1), (8, 1, 5), (12, 5, 6))
_PENTATONIC = (64, 67, 69, 72, 74, 76, 79, 81)


def _tone(step: float, steps: float, pitch: int, level: float, timbre: tuple[float, ...] = BELL) -> Tone:
    return Tone(round(step * STEP_MS), round(steps * STEP_MS), pitch, level, timbre)


def _tones() -> Iterator[Tone]:
    for step, column, _ in DROPS:
        yield _tone(step, 8, _PENTATONIC[column], 0.3)
    for bar, chord in ((1, _A_MINOR), (2, _F)):
        yield _tone(bar * BAR, BAR, chord[0] - 12, 0.3, REED)
        for step in range(BAR):
            yield _tone(bar * BAR + step, 3, chord[step % 4] + 12 * (step // 8), 0.17, FLUTE)
    for step, pitch in ((0, 76), (1, 69), (2, 76), (6, 76), (7, 69), (8, 76)):
        yield _tone(3 * BAR + step, 3, pitch, 0.28)
    yield _tone(3 * BAR + 12, 4, _G[0] - 12, 0.3, REED)
    for step, pitch in enumerate((*_G, *(each + 12 for each in _G))):
        yield _tone(3 * BAR + 12 + step / 2, 2, pitch, 0.16, FLUTE)
    for step in range(0, BAR, 2):
        yield _tone(4 * BAR + step, 6, (72, 76, 79, 84, 79, 76, 79, 81)[step // 2], 0.2)
    for bar, chord, steps in ((4, _C, 8), (4.5, _F, 8), (5, _C, BAR)):
        yield from (_tone(bar * BAR, steps, pitch, 0.13, FLUTE) for pitch in chord)
    yield _tone(5 * BAR, BAR, 84, 0.22)


def soundtrack() -> Clip:
    return render(_tones(), BARS * BAR * STEP_MS, RATE)
