"""Mouse shortcuts by passive grabs on the root window. The server drops them when the daemon ends, however it does."""

import asyncio
import contextlib
from typing import Any

import xcffib.xtest
from xcffib import xproto

from lattices.core.api import LatticesError
from lattices.core.desktop.buttons import Buttons, Listener
from lattices.core.desktop.hands import Point
from lattices.core.desktop.port import Seat, unsupported
from lattices.core.desktop.x11.connection import XConnection, XLink

_DOWN, _UP, _MOTION = 4, 5, 6
_NOW = xproto.Time.CurrentTime
_EVENTS = xproto.EventMask.ButtonPress | xproto.EventMask.ButtonRelease | xproto.EventMask.PointerMotion
#: Caps Lock and Num Lock do not count. A button with any other modifier stays the window manager's or the app's.
LOCKS = (0, xproto.ModMask.Lock, xproto.ModMask._2, xproto.ModMask.Lock | xproto.ModMask._2)
#: The pointer stands still until the listener has answered.
_LONGEST_FREEZE = 0.25
_MOST_POINTS, _REPLAYED_POINTS = 4096, 16


async def connect(seat: Seat) -> "X11Buttons":
    x = await XConnection.open(seat)
    (test,) = await x.ask(x.core.QueryExtension(len("XTEST"), "XTEST"))
    if not test.present:
        x.close()
        raise unsupported("bind mouse buttons", "without XTEST a click cannot be passed on", "Turn that extension on.")
    return X11Buttons(x)


class X11Buttons(XLink, Buttons):
    def __init__(self, x: XConnection) -> None:
        self._x = x
        self._test = x.xcb(xcffib.xtest.key)
        self._taken: set[int] = set()
        self._listener: Listener | None = None
        self._deciding: asyncio.Task[None] | None = None
        self._physical: list[int] = []
        self._button = 0
        self._path: list[Point] = []
        x.listeners.append(self._hear)

    async def take(self, buttons: set[int], listener: Listener) -> set[int]:
        self._x.check()
        self._listener = listener
        for button in self._taken - buttons:
            self._let_go(button)
        asked = {button: self._grab(button, self._x.core.GrabButtonChecked) for button in buttons - self._taken}
        await self._x.barrier()
        refused = {button for button, cookies in asked.items() if not all([*map(succeeded, cookies)])}
        for button in refused:
            self._let_go(button)
        self._taken = buttons - refused
        self._x.flush()
        return refused

    def _grab(self, button: int, request: Any) -> list[Any]:
        modes = xproto.GrabMode.Sync, xproto.GrabMode.Async
        return [request(False, self._x.root, _EVENTS, *modes, 0, 0, button, locks) for locks in LOCKS]

    def _let_go(self, button: int) -> None:
        self._x.core.UngrabButton(button, self._x.root, xproto.ModMask.Any)

    def _hear(self, event: Any) -> None:
        if not (self._listener and hasattr(event, "root_x")):
            return
        point = event.root_x, event.root_y
        # Every press of ours is decided, even if the last release never came: until then the pointer is frozen.
        if isinstance(event, xproto.ButtonPressEvent) and (event.detail in self._taken or not self._button):
            self._deciding = asyncio.create_task(self._decide(self._listener, event.detail, point))
        elif isinstance(event, xproto.MotionNotifyEvent) and self._button:
            self._path = [*(self._path if len(self._path) < _MOST_POINTS else self._path[::2]), point]
            self._listener.moved(self._button, point)
        elif isinstance(event, xproto.ButtonReleaseEvent) and event.detail == self._button:
            button, path, self._button = self._button, [*self._path, point], 0
            # Another button may still be down, and would keep the grab. The time spares the grab of a later click.
            self._x.core.UngrabPointer(event.time)
            if not self._listener.released(button, path):
                self._replay(button, path)
            self._x.xcb.flush()

    async def _decide(self, listener: Listener, button: int, point: Point) -> None:
        x, wanted = self._x, False
        try:
            with contextlib.suppress(LatticesError, TimeoutError):
                async with asyncio.timeout(_LONGEST_FREEZE):
                    self._physical = list((await x.ask(x.core.GetPointerMapping()))[0].map)
                    wanted = await listener.wants(button, point)
        finally:
            self._button, self._path = button if wanted else 0, [point]
            if x.alive:
                x.core.AllowEvents(xproto.Allow.AsyncPointer if wanted else xproto.Allow.ReplayPointer, _NOW)
                x.flush()

    def _replay(self, button: int, path: list[Point]) -> None:
        """Make the stroke again, with the grab out of the way. XTEST's buttons pass through the left-handed mapping."""
        physical = self._physical.index(button) + 1 if button in self._physical else button
        self._let_go(button)
        self._fake(_MOTION, 0, path[0])
        self._fake(_DOWN, physical)
        for point in (*path[1 :: len(path) // _REPLAYED_POINTS + 1], path[-1]):
            self._fake(_MOTION, 0, point)
        self._fake(_UP, physical)
        if button in self._taken:
            self._grab(button, self._x.core.GrabButton)

    def _fake(self, kind: int, detail: int, point: Point = (0, 0)) -> None:
        self._test.FakeInput(kind, detail, 0, self._x.root, *point, 0)


def succeeded(cookie: Any) -> bool:
    try:
        cookie.check()
    except xcffib.Error:
        return False
    return True
