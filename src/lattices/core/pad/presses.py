"""Which presses may answer an agent. The caller passes the time."""

import math
from dataclasses import dataclass

from lattices.core.agents.frame import ACTION_KEYS, OFF
from lattices.core.agents.models import ANSWERS
from lattices.core.pad.view import PadView

#: A key stays dark for this many seconds after losing what it stood for. The web page waits as long.
SETTLE = 0.5


@dataclass
class _Key:
    #: The agent, and for an answer the request, that it stands for while lit.
    target: tuple[str | None, ...] | None = None
    #: The batch of lights that lit it.
    batch: int = 0
    dark_until: float = -math.inf


class Promises:
    """What each action key is lit for.

    On hardware one request looks like the next, so a key goes dark between two. A finger that was on its way to
    the first then presses nothing. Nor does one that was following the Demo, a Show or the hardware test.
    """

    def __init__(self) -> None:
        self._keys = {action: _Key() for action in ACTION_KEYS}
        #: The agent that was just selected on this pad. The person expects its keys, so they light at once.
        self.chosen: str | None = None
        self._playing = False

    def keep(self, view: PadView, batch: int, now: float) -> tuple[list[str], float | None]:
        """The top rail to draw in this batch, and when to draw again."""
        top, due = list(view.top), None
        if self._playing and not view.playing:
            self._keys = {action: _Key(dark_until=now + SETTLE) for action in ACTION_KEYS}
        self._playing = bool(view.playing)
        expected = self.chosen is not None and self.chosen == view.agent
        self.chosen = None if expected else self.chosen
        for action, key in self._keys.items():
            lit = view.agent and top[ACTION_KEYS[action]] != OFF
            target = ((view.agent, view.request) if action in ANSWERS else (view.agent,)) if lit else None
            if key.target and key.target != target:
                key.target, key.dark_until = None, now if expected else now + SETTLE
            if target and now < key.dark_until:
                top[ACTION_KEYS[action]], due = OFF, min(due or math.inf, key.dark_until)
            elif target and not key.target:
                key.target, key.batch = target, batch
        return top, due

    def holds(self, action: str, batch: int) -> bool:
        """Whether the key was lit, for what it stands for now, once this batch had gone to the device."""
        return any(name == action and key.target and key.batch <= batch for name, key in self._keys.items())
