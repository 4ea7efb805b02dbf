"""Which MIDI messages are a finger on a key. The caller passes the time. The MIDI process imports little else."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

Kind = Literal["note", "cc"]
STATUS: dict[Kind, int] = {"note": 0x90, "cc": 0xB0}
#: A key must have been left alone for this many seconds before a press counts.
QUIET = 0.15
#: A light's own message that comes back within this many seconds is an echo.
ECHO = 1.0

_NOTE_OFF = 0x80


class Address(NamedTuple):
    """A key and its light: the first two bytes of the message that presses or lights it."""

    status: int
    number: int

    def __str__(self) -> str:
        kind, channel = "note" if self.status < STATUS["cc"] else "cc", self.status % 16
        return f"{kind}{self.number}" + f"@{channel}" * bool(channel)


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
