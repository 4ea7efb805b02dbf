"""Which MIDI messages are a finger on a key, and which of those may answer an agent. The caller passes the time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from lattices.core.agents.frame import ACTION_KEYS, OFF
from lattices.core.agents.models import ANSWERS
from lattices.core.pad.profiles import STATUS, Address
from lattices.core.pad.view import PadView

#: A key must have been left alone for this many seconds before a press counts.
QUIET = 0.15
#: A light's own message that comes back within this many seconds is an echo.
ECHO = 1.0
#: A key stays dark for this many seconds after losing what it stood for. The web page waits as long.
SETTLE = 0.5

_NOTE_OFF = 0x80


class Fingers:
    """Lets no stuck key, chattering contact or looped cable press anything."""

    def __init__(self) -> None:
        self._down: set[Address] = set()
        self._struck: dict[Address, float] = {}
        self._sent: dict[tuple[int, ...], float] = {}
        self._lights: dict[Address, int] = {}

    def sent(self, message: Sequence[int], now: float) -> None:
        if len(message) == 3:
            self._sent[tuple(message)] = now
            self._lights[Address(*message[:2])] = message[2]

    def press_in(self, message: Sequence[int], now: float) -> Address | None:
        if len(message) != 3:
            return None
        status, number, value = message
        if status & 0xF0 == _NOTE_OFF:
            status, value = status - _NOTE_OFF + STATUS["note"], 0
        if status & 0xF0 not in STATUS.values():
            return None
        address = Address(status, number)
        if not value:
            self._down.discard(address)
            return None
        # However late an echo is, it must not press a key that is still lit. A button itself sends 127.
        if now - self._sent.get(tuple(message), -math.inf) < ECHO or self._lights.get(address) == value != 127:
            return None
        fresh = address not in self._down and now - self._struck.get(address, -math.inf) >= QUIET
        self._down.add(address)
        self._struck[address] = now
        return address if fresh else None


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
