"""The port's side for mouse shortcuts, which the daemon holds: taking some buttons away from apps.

Buttons are numbered as on X11: 2 is the middle one, 3 the right, 8 back and 9 forward.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Protocol

from lattices.core.desktop.hands import Point
from lattices.core.desktop.port import Link


class Listener(Protocol):
    async def wants(self, button: int, point: Point | None) -> bool:
        """Asked at a press. One that is not wanted goes to the app, where the desktop can give it back."""

    def moved(self, button: int, point: Point) -> None: ...

    def released(self, button: int, path: Sequence[Point]) -> bool:
        """Whether the stroke meant something. Otherwise the app gets it now."""


class Buttons(Link):
    #: Why only clicks can be bound here, if that is so.
    no_gestures: str | None = None

    @abstractmethod
    async def take(self, buttons: set[int], listener: Listener) -> set[int]:
        """Take these buttons and give back all others. Returns those that another program holds."""
