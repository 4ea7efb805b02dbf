"""What every surface shows: the agents' frame or an experience's, with the spare pads and the latest sounds."""

from typing import ClassVar, Literal, NamedTuple, Self

import msgspec

from lattices.core.agents.frame import ACTION_KEYS, GLYPHS, OFF, OVERFLOW_KEY, SIDE, PadFrame
from lattices.core.api import Event, Model
from lattices.core.pad.earcons import Earcon

#: The key of a press on the right rail.
SELECT = "select"
#: By name, the place of each key that Visual Protocol 1 leaves dark whatever happens.
SPARE_TOP = {f"top{x + 1}": x for x in range(SIDE) if x not in (*ACTION_KEYS.values(), OVERFLOW_KEY)}
SPARE_BOTTOM = {
    f"bottom{x + 1}": x for x in range(SIDE - 1) if all(each.split()[-1][x] == "." for each in GLYPHS.values())
}


class Press(NamedTuple):
    """An event from any surface: an action, `select` or a spare pad, and what was drawn with that key."""

    key: str
    agent: str | None = None
    request: str | None = None


class SpareLight(Model):
    key: str
    label: str
    light: str


class EarconDue(Model):
    """An earcon. Each has a higher `serial` than the one before."""

    serial: int
    name: Earcon
    slot: int | None


class OnStage(Model, kw_only=True):
    """Where a Demo, a Show or the hardware test has got to.

    `guide` is the key to press: an action, or a slot's number from 1. `cast` labels the Demo's agents by slot.
    `atMs` is when this cue of a Show begins, and `music` says that pad.clip has its soundtrack.
    """

    kind: Literal["demo", "show", "test"]
    title: str
    heading: str
    text: str | None = None
    detail: str | None = None
    guide: str | None = None
    cast: list[str | None] = []
    at_ms: int = 0
    music: bool = False


class PadView(PadFrame, kw_only=True):
    """The lights, as in agents.frame. In a Show each is a colour and then the nearest token: `#ff8800 activity`."""

    spare: list[SpareLight] = []
    playing: OnStage | None = None
    sounds: list[EarconDue] = []

    @classmethod
    def of(cls, frame: PadFrame, playing: OnStage | None = None) -> Self:
        return cls(*msgspec.structs.astuple(frame), playing=playing)

    @classmethod
    def dark(cls, playing: OnStage | None = None) -> Self:
        grid = [[OFF] * SIDE for _ in range(SIDE)]
        return cls(grid, [OFF] * SIDE, [OFF] * SIDE, [None] * SIDE, None, None, playing=playing)

    def add_spare(self, lights: list[SpareLight]) -> None:
        self.spare = lights
        for each in lights:
            if each.key in SPARE_TOP:
                self.top[SPARE_TOP[each.key]] = each.light
            elif each.key in SPARE_BOTTOM:
                self.grid[-1][SPARE_BOTTOM[each.key]] = each.light


class PadDrawn(Event):
    """The pad's lights changed, or it has a sound to play."""

    event: ClassVar[str] = "pad.drawn"

    view: PadView
