"""The port's input side, which Action holds: a desktop's pointer, keyboard and clipboard.

Every act names the window that it is for, and a backend refuses one that would land elsewhere. Points are in
desktop pixels, and none is ever read back, since Wayland tells nobody where the pointer is.
"""

import asyncio
import time
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import Literal

from lattices.core.api import LatticesError
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import PATIENCE, Link
from lattices.core.desktop.scene import Window
from lattices.core.host.pulse import Pulse

Point = tuple[int, int]
Button = Literal["left", "middle", "right"]
Direction = Literal["up", "down", "left", "right"]

LONGEST_CLIPBOARD = 4 << 20
#: The type that a password manager offers beside a secret.
SECRET_HINT = "x-kde-passwordManagerHint"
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

    async def catch_up(self, window: Window) -> None:
        """Wait until the app has handled the keys so far, as far as its drawing tells."""
        async with self.drawing(window) as drawn:
            await drawn.after(drawn.count, time.monotonic() + 0.1)
            await drawn.still(0.05, time.monotonic() + 0.5)

    async def modal_over(self, window: Window) -> str | None:
        """The title of a dialog that the window waits for, where the desktop knows of one."""
        return None

    async def popups(self, window: Window) -> set[int]:
        """Its app's open popups, where one could take the keyboard unasked. On Wayland none can."""
        return set()

    async def free_keyboard(self) -> bool:
        """Press Escape if a popup holds the keyboard, which then alone gets it. False when none does."""
        return False

    async def take_up(self) -> None:
        """Called before an act that will use the pointer or the keyboard."""

    async def glide(self, start: Point, end: Point, seconds: float) -> None:
        """Move as a hand does: in steps that an eye, and an app's drag detection, can follow."""
        steps = max(4, round(seconds / _FRAME))
        for step in range(1, steps + 1):
            part = (step / steps) ** 2 * (3 - 2 * step / steps)
            await self.move(
                (round(start[0] + (end[0] - start[0]) * part), round(start[1] + (end[1] - start[1]) * part))
            )
            await asyncio.sleep(seconds / steps)


def focus_lost(window: Window, done: int, total: int) -> LatticesError:
    message = f"{window} does not have the keyboard, so {done} of {total} keys were sent."
    return LatticesError("focus_lost", message, "A dialog may be in front of it: windows.list shows them.")


def clipboard_secret() -> LatticesError:
    message = "The clipboard holds a password manager's secret."
    return LatticesError("clipboard_secret", message, "Ask the person to paste it.")


def clipboard_silent() -> LatticesError:
    message = f"The app that holds the clipboard did not answer within {PATIENCE} seconds."
    return LatticesError("timeout", message, "Copy again, or call again when it responds.")


def clipboard_too_long() -> LatticesError:
    return LatticesError("too_large", f"The clipboard holds more than {LONGEST_CLIPBOARD >> 20} MiB.", "Copy less.")
