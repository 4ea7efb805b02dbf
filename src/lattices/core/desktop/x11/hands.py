"""The pointer through XTEST, and the rest of the port's input side put together."""

import contextlib
import os
import secrets
from collections.abc import AsyncIterator, Sequence
from typing import Any

import xcffib.damage
import xcffib.xtest
from xcffib import xproto

from lattices.core.api import LatticesError
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.hands import Button, Direction, Hands, Point
from lattices.core.desktop.port import Seat, unsupported, window_closed
from lattices.core.desktop.scene import Window
from lattices.core.desktop.x11 import clipboard, keyboard, letting_go, popups
from lattices.core.desktop.x11.connection import XConnection
from lattices.core.host.pulse import Pulse

_KEY_DOWN, _BUTTON_DOWN, _BUTTON_UP, _MOTION = 2, 4, 5, 6
_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_WHEEL = {"up": 4, "down": 5, "left": 6, "right": 7}
_NEEDED = ("XTEST", "XKEYBOARD", "DAMAGE")


async def connect(seat: Seat) -> "X11Hands":
    x = await XConnection.open(seat, (*keyboard.ATOMS, *clipboard.ATOMS, *popups.ATOMS, letting_go.HOLDER))
    replies = await x.ask(*(x.core.QueryExtension(len(name), name) for name in _NEEDED))
    if lacking := [name for name, reply in zip(_NEEDED, replies, strict=True) if not reply.present]:
        x.close()
        raise unsupported("take input", f"its X server lacks {' and '.join(lacking)}", "Use a hidden desktop.")
    hands = X11Hands(x)
    await hands.prepare(seat)
    return hands


class X11Hands(Hands):
    def __init__(self, x: XConnection) -> None:
        self._x = x
        self._test, self._damage = x.xcb(xcffib.xtest.key), x.xcb(xcffib.damage.key)
        self._keyboard = keyboard.Keyboard(x, self._fake)
        self._clipboard = clipboard.Clipboard(x)
        #: The presses that have had no release yet. The kind of a release is one more than that of its press.
        self._down: set[tuple[int, int]] = set()

    async def prepare(self, seat: Seat) -> None:
        x, holder, name = self._x, self._x.atom[letting_go.HOLDER], secrets.token_hex(8)
        _, killed, keymap = await x.ask(
            self._damage.QueryVersion(1, 1), x.core.GetProperty(False, x.root, holder, 0, 0, 1), x.core.QueryKeymap()
        )
        if killed.type:
            letting_go.release(x.xcb, keymap)
        x.core.ChangeProperty(0, x.root, holder, xproto.Atom.STRING, 8, len(name), name.encode())
        await self._keyboard.prepare()
        watcher = letting_go.watcher({"HOME": os.path.expanduser("~"), **seat.env}, name)
        x.listeners.append(lambda event: None if event is not None else letting_go.dismiss(watcher))
        await x.barrier()

    @property
    def alive(self) -> bool:
        self._x.pump()
        return self._x.alive

    @property
    def capabilities(self) -> frozenset[str]:
        return frozenset({"pointer", "keyboard", "clipboard"})

    def close(self) -> None:
        x = self._x
        with contextlib.suppress(LatticesError, xcffib.XcffibException):
            x.check()
            for kind, detail in list(self._down):
                self._fake(kind + 1, detail)
            self._keyboard.give_back()
            x.core.DeleteProperty(x.root, x.atom[letting_go.HOLDER])
            x.core.GetInputFocus().reply()  # the server drops what it has not read when a connection closes
        x.close()

    async def surface(self, window: Window) -> Rect:
        x = self._x
        size, place = await x.ask(x.core.GetGeometry(window.wid), x.core.TranslateCoordinates(window.wid, x.root, 0, 0))
        if not (size and place):
            raise window_closed(window)
        return Rect(place.dst_x, place.dst_y, size.width, size.height)

    async def reaches(self, window: Window, point: Point) -> bool:
        x = self._x
        if not all(0 <= each < 2**15 for each in point):
            return False
        under, screen = await x.ask(x.core.TranslateCoordinates(x.root, x.root, *point), x.core.GetGeometry(x.root))
        if not under.child or not Rect(0, 0, screen.width, screen.height).contains(*point):
            return False
        return under.child in await keyboard.lineage(x, window.wid) or await keyboard.is_popup(x, under.child, window)

    @contextlib.asynccontextmanager
    async def drawing(self, window: Window) -> AsyncIterator[Pulse]:
        x, pulse, damage = self._x, Pulse(), self._x.xcb.generate_id()

        def hear(event: Any) -> None:
            if isinstance(event, xcffib.damage.NotifyEvent) and event.damage == damage:
                self._damage.Subtract(damage, 0, 0)
                x.xcb.flush()
                pulse.beat()

        x.check()
        x.listeners.append(hear)
        self._damage.Create(damage, window.wid, xcffib.damage.ReportLevel.NonEmpty)
        try:
            await x.barrier()  # the server reports the whole window once, to begin with
            yield pulse
        finally:
            x.listeners.remove(hear)
            if x.alive:
                self._damage.Destroy(damage)
                x.flush()

    async def move(self, point: Point) -> None:
        self._x.check()
        self._test.FakeInput(_MOTION, 0, 0, self._x.root, *point, 0)
        self.at = point
        await self._x.barrier()

    async def click(self, button: Button, count: int) -> None:
        await self._click(await self._physical(button), count)

    async def scroll(self, direction: Direction, notches: int) -> None:
        await self._click(_WHEEL[direction], notches)

    @contextlib.asynccontextmanager
    async def holding(self, keysyms: Sequence[int], button: Button | None = None) -> AsyncIterator[None]:
        number = await self._physical(button) if button else 0
        async with self._keyboard.holding(keysyms):
            try:
                if number:
                    self._fake(_BUTTON_DOWN, number)
                yield
            finally:
                if number and self._x.alive:
                    self._fake(_BUTTON_UP, number)
                    self._x.flush()
        if number:
            await self._x.barrier()

    async def press(self, window: Window, chords: Sequence[Sequence[int]]) -> None:
        self._x.check()
        async with self.drawing(window) as drawn:
            await self._keyboard.press(window, chords, drawn)

    async def catch_up(self, window: Window) -> None:
        if not await self._keyboard.ping(window):
            await super().catch_up(window)

    async def modal_over(self, window: Window) -> str | None:
        return await popups.modal_over(self._x, window)

    async def popups(self, window: Window) -> set[int]:
        return set(await popups.popups_of(self._x, [window.wid]))

    async def free_keyboard(self) -> bool:
        if grabbed := await popups.keyboard_is_grabbed(self._x):
            await self._keyboard.escape()
        return grabbed

    async def clipboard(self) -> str:
        return await self._clipboard.read()

    async def set_clipboard(self, text: str) -> None:
        await self._clipboard.write(text)

    async def _physical(self, button: Button) -> int:
        """A left-handed person's buttons are swapped, and ours with them."""
        (mapping,) = await self._x.ask(self._x.core.GetPointerMapping())
        logical = list(mapping.map)
        return logical.index(_BUTTONS[button]) + 1 if _BUTTONS[button] in logical else _BUTTONS[button]

    async def _click(self, number: int, count: int) -> None:
        for done in range(count):
            # Chromium takes two presses in one millisecond for the same one.
            self._fake(_BUTTON_DOWN, number, after_ms=2 if done else 0)
            self._fake(_BUTTON_UP, number)
        await self._x.barrier()

    def _fake(self, kind: int, detail: int, after_ms: int = 0) -> None:
        self._test.FakeInput(kind, detail, after_ms, 0, 0, 0, 0)
        if kind in (_KEY_DOWN, _BUTTON_DOWN):
            self._down.add((kind, detail))
        else:
            self._down.discard((kind - 1, detail))
