"""A very small synthesiser. It rounds before it mixes, so that every machine makes the same bytes."""

import math
import struct
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

#: The strength of each harmonic, from the first.
Timbre = tuple[float, ...]
BELL: Timbre = (1, 0.3, 0.12)
FLUTE: Timbre = (1, 0.08)
REED: Timbre = (1, 0, 0.4, 0, 0.15)

_STEPS = 4096
_LOUDEST = 32767
_ATTACK_MS = 6


class Clip(NamedTuple):
    """One channel of 16 bits, low byte first."""

    samples: bytes
    rate: int


class Tone(NamedTuple):
    """`pitch` is a MIDI note number, and `level` is from 0 to 1."""

    at_ms: int
    length_ms: int
    pitch: int
    level: float = 0.3
    timbre: Timbre = BELL


@cache
def _cycle(timbre: Timbre) -> list[int]:
    def height(step: int) -> float:
        return sum(strength * math.sin(math.tau * nth * step / _STEPS) for nth, strength in enumerate(timbre, 1))

    return [round(_LOUDEST * height(step) / sum(timbre)) for step in range(_STEPS)]


def render(tones: Iterable[Tone], length_ms: int, rate: int) -> Clip:
    """Each tone is struck and dies away."""
    mix, attack = [0] * (length_ms * rate // 1000), _ATTACK_MS * rate // 1000
    for tone in tones:
        cycle, start, count = _cycle(tone.timbre), tone.at_ms * rate // 1000, tone.length_ms * rate // 1000
        stride = round(440 * 2 ** ((tone.pitch - 69) / 12) / rate * _STEPS * 1024)
        for index in range(count := min(count, len(mix) - start)):
            left = 1 - index / count
            envelope = tone.level * min(1, index / attack) * left * left
            mix[start + index] += round(cycle[(index * stride >> 10) % _STEPS] * envelope)
    return Clip(struct.pack(f"<{len(mix)}h", *(max(-_LOUDEST, min(_LOUDEST, each)) for each in mix)), rate)
