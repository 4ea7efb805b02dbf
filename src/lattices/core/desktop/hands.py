"""The port's input side, which Action holds: a desktop's pointer, keyboard and clipboard.

Every act names the window that it is for, and a backend refuses one that would land elsewhere. Points are in
desktop pixels, and none is ever read back, since Wayland tells nobody where the pointer is.
"""

import asyncio
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import Literal

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import Link
from lattices.core.desktop.pulse import Pulse
from lattices.core.desktop.scene import Window

Point = tuple[int, int]
Button = Literal["left", "middle", "right"]
Direction = Literal["up", "down", "left", "right"]

LONGEST_CLIPBOARD = 4 << 20
_FRAME = 1 / 60


class Hands(Link):
    #: Where we last put the pointer.
    at: Point | None = None

    @property
    @abstractmethod
    def capabilities(self) -> frozenset[str]:
        """Which of `pointer`, `keyboard` and `clipboard` work here."""

    @abstractmethod
    async def surface(self, window: Window) -> Rect:
        """What the app itself draws: its shadow if it has one, and not the window manager's title bar."""

    @abstractmethod
    async def reaches(self, window: Window, point: Point) -> bool:
        """Whether a click there would go to this window or a popup of its app."""

    @abstractmethod
    def drawing(self, window: Window) -> AbstractAsyncContextManager[Pulse]:
        """Beats whenever the window draws."""

    @abstractmethod
    async def move(self, point: Point) -> None: ...

    @abstractmethod
    async def click(self, button: Button, count: int) -> None: ...

    @abstractmethod
    async def scroll(self, direction: Direction, notches: int) -> None: ...

    @abstractmethod
    def holding(self, keysyms: Sequence[int], button: Button | None = None) -> AbstractAsyncContextManager[None]:
        """Keep modifiers and a button down, and let go however the body ends."""

    @abstractmethod
    async def press(self, window: Window, chords: Sequence[Sequence[int]]) -> None:
        """Press each chord of keysyms, whatever the layout and Caps Lock. Stops when the window loses the focus."""

    @abstractmethod
    async def clipboard(self) -> str: ...

    @abstractmethod
    async def set_clipboard(self, text: str) -> None: ...

    async def glide(self, start: Point, end: Point, seconds: float) -> None:
        """Move as a hand does: in steps that an eye, and an app's drag detection, can follow."""
        steps = max(4, round(seconds / _FRAME))
        for step in range(1, steps + 1):
            part = (step / steps) ** 2 * (3 - 2 * step / steps)
            await self.move(
                (round(start[0] + (end[0] - start[0]) * part), round(start[1] + (end[1] - start[1]) * part))
            )
            await asyncio.sleep(seconds / steps)
