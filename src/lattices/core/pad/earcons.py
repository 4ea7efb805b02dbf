"""Earcons: the tune says what happened, and its key says to whom."""

from functools import cache
from typing import Literal

from lattices.core.agents.models import OUTCOMES, AgentInfo, State
from lattices.core.pad.synth import BELL, FLUTE, REED, Clip, Timbre, Tone, render

Earcon = Literal[
    "question",
    "approval",
    "success",
    "error",
    "cancelled",
    "approve",
    "reject",
    "retry",
    "stop",
    "session_selected",
    "unavailable",
]

RATE = 22_050
#: Semitones for each slot: a major scale.
TRANSPOSITIONS = (0, 2, 4, 5, 7, 9, 11, 12)
#: The same earcon again within this many seconds is a repeat.
REPEAT = 0.12

_TONIC = 69
_RING_MS = 180
#: Semitones above the tonic, and the milliseconds from one to the next. Agents ring; keys answer lower and faster.
_TUNES: dict[Earcon, tuple[tuple[int, ...], int, Timbre]] = {
    "question": ((0, 5), 130, FLUTE),
    "approval": ((7, 0, 7), 110, BELL),
    "success": ((0, 4, 7, 12), 70, BELL),
    "error": ((-6, -12), 150, REED),
    "cancelled": ((0, -5), 130, FLUTE),
    "approve": ((-5, 0), 50, BELL),
    "reject": ((-5, -11), 50, REED),
    "retry": ((-5, -8, -5), 50, FLUTE),
    "stop": ((-12, -12), 70, REED),
    "session_selected": ((0,), 0, FLUTE),
    "unavailable": ((-19,), 0, REED),
}
_OF_STATES: dict[State, Earcon] = {
    "waiting_for_reply": "question",
    "waiting_for_approval": "approval",
    "success": "success",
    "error": "error",
    "cancelled": "cancelled",
}


@cache
def sound_of(name: Earcon, slot: int | None) -> Clip:
    steps, gap, timbre = _TUNES[name]
    tonic = _TONIC + TRANSPOSITIONS[slot or 0]
    tones = [Tone(index * gap, _RING_MS, tonic + step, timbre=timbre) for index, step in enumerate(steps)]
    return render(tones, tones[-1].at_ms + _RING_MS, RATE)


def earcon_for(before: State | None, agent: AgentInfo) -> Earcon | None:
    """An outcome turns into waiting_for_reply by itself, which is no news."""
    if agent.state == before or (agent.state == "waiting_for_reply" and before in OUTCOMES):
        return None
    return _OF_STATES.get(agent.state)
