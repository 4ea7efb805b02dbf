"""An XCB connection that never blocks the event loop."""

import asyncio
import contextlib
import itertools
import os
import struct
import threading
from collections.abc import Callable, Sequence
from typing import Any, Self

import xcffib
import xcffib.composite
import xcffib.damage
import xcffib.randr
import xcffib.res
import xcffib.shm
from xcffib import xproto

from lattices.core.api import LatticesError
from lattices.core.desktop.port import PATIENCE as PATIENCE
from lattices.core.desktop.port import Link, Seat, frozen

_KNOCK_AGAIN = 0.05
#: A window manager that is still moving windows is busy, not frozen, and gets up to this many times the patience.
_MOST_PATIENCE = 10
_TO_THE_WINDOW_MANAGER = xproto.EventMask.SubstructureRedirect | xproto.EventMask.SubstructureNotify
_environment_lock = threading.Lock()


class _Gone(xcffib.ConnectionException, LatticesError):
    def __init__(self, display: str) -> None:
        hint = "Start it again, or open a hidden desktop with desktop.open."
        LatticesError.__init__(self, "no_desktop", f"The X server {display} has gone.", hint)


class _Xcb(xcffib.Connection):
    """A server can go between any two requests, so each of them may fail as the call's own error."""

    def __init__(self, display: str) -> None:
        self.display = display
        super().__init__(display)  # type: ignore[no-untyped-call]

    def invalid(self) -> None:
        try:
            super().invalid()  # type: ignore[no-untyped-call]
        except xcffib.XcffibException:
            raise _Gone(self.display) from None


def _open(seat: Seat) -> xcffib.Connection:
    # libxcb finds its cookie through the environment alone, so connections take turns to set it.
    # One that is stuck on a frozen server has read it long ago, and is not waited for.
    locked = _environment_lock.acquire(timeout=1)
    try:
        os.putenv("XAUTHORITY", seat.env.get("XAUTHORITY") or os.path.expanduser("~/.Xauthority"))
        while True:
            known = len(xcffib.extensions)
            try:
                return _Xcb(seat.env["DISPLAY"])
            except RuntimeError:
                # It walks its table of extensions, to which an import in another thread may be adding.
                if len(xcffib.extensions) == known:
                    raise
    finally:
        if locked:
            _environment_lock.release()


def _frozen(display: str, who: str = "X server") -> LatticesError:
    return frozen(f"The {who} on {display}")


class XConnection:
    def __init__(self, xcb: Any, display: str) -> None:
        self.xcb: Any = xcb
        self.core: Any = xcb.core
        self.display = display
        for screen in xcb.setup.roots:
            screen.allowed_depths = []  # hundreds of visuals that nothing reads, and most of a connection's memory
        self.screen = self.xcb.setup.roots[xcb.pref_screen]
        self.root: int = self.screen.root
        self.atom: dict[str, int] = {}
        self.alive = True
        self.listeners: list[Callable[[Any], None]] = []
        self._loop = asyncio.get_running_loop()
        self._descriptor = self.xcb.get_file_descriptor()
        self._serials = itertools.count(1)
        self._barriers: dict[int, asyncio.Future[None]] = {}
        self._stalled = False
        self._moves = 0
        #: An unmapped window of our own, which barriers bounce off.
        self.post: int = self.xcb.generate_id()
        events = [xproto.EventMask.StructureNotify]
        self.core.CreateWindow(0, self.post, self.root, 0, 0, 1, 1, 0, 1, 0, xproto.CW.EventMask, events)
        self._loop.add_reader(self._descriptor, self.pump)

    @classmethod
    async def open(cls, seat: Seat, atoms: Sequence[str] = ()) -> Self:
        display = seat.env["DISPLAY"]
        try:
            self = cls(await asyncio.wait_for(asyncio.to_thread(_open, seat), PATIENCE), display)
        except TimeoutError:
            raise _frozen(display) from None
        except (xcffib.XcffibException, UnicodeError):
            message = f"The X server {display} is not running, or refuses this user."
            raise LatticesError(
                "no_desktop", message, "Start it, or open a hidden desktop with desktop.open."
            ) from None
        await self.intern(atoms)
        return self

    async def intern(self, names: Sequence[str]) -> None:
        replies = await self.ask(*(self.core.InternAtom(False, len(name), name) for name in names))
        self.atom |= {name: reply.atom for name, reply in zip(names, replies, strict=True)}

    def check(self) -> None:
        """Take in the events that have arrived, and raise if the server has gone."""
        self.pump()
        if not self.alive:
            raise _Gone(self.display)
        if self._stalled:
            raise _frozen(self.display)

    async def ask(self, *cookies: Any) -> list[Any]:
        """The replies to requests already sent, with None for each that failed, as one for a closed window does."""
        try:
            await self.barrier()
        except BaseException:
            for cookie in cookies if self.alive else ():
                cookie.discard_reply()
            raise
        replies = []
        for cookie in cookies:
            try:
                replies.append(cookie.reply())
            except xcffib.Error:
                replies.append(None)
        return replies

    async def barrier(self) -> None:
        """Return when the server has handled all that was sent, and every event before then has been dispatched."""
        serial = next(self._serials) & 0x7FFF
        self.core.SendEvent(False, self.post, 0, self._message(self.post, xproto.Atom.INTEGER, [serial]))
        await self._wait(serial, "X server")

    async def window_manager_barrier(self) -> None:
        """Return when the window manager has handled all that was sent.

        The server redirects a request to move our unmapped window to the window manager, which takes
        requests in order and passes this one through.
        """
        serial = next(self._serials) & 0x7FFF
        # Openbox can leave requests in its queue unhandled until another arrives, so a late answer is asked again.
        knocks: list[asyncio.TimerHandle] = []

        def knock() -> None:
            knocks.append(self._loop.call_later(_KNOCK_AGAIN, knock))
            with contextlib.suppress(xcffib.XcffibException):
                self.core.ConfigureWindow(self.post, xproto.ConfigWindow.X, [serial])
                self.xcb.flush()

        knock()
        try:
            await self._wait(serial, "window manager")
        finally:
            knocks[-1].cancel()

    def tell_window_manager(self, window: int, message: str, *values: int) -> None:
        self.core.SendEvent(False, self.root, _TO_THE_WINDOW_MANAGER, self._message(window, self.atom[message], values))

    def flush(self) -> None:
        """Send what is queued. Sending can read events too, which the socket would then never announce."""
        with contextlib.suppress(xcffib.ConnectionException):  # the pump meets it again, and closes
            self.xcb.flush()
        self.pump()

    def pump(self) -> None:
        try:
            self._dispatch()
        except xcffib.ConnectionException:  # from reading, or from a listener that writes
            self.close()

    def _dispatch(self) -> None:
        while self.alive:
            try:
                event = self.xcb.poll_for_event()
            except (xcffib.Error, KeyError, IndexError):
                continue  # the error of a request that nobody waits for, or an event that xcffib does not know
            if event is None:
                return
            self._stalled = False
            if getattr(event, "window", None) == self.post:
                self._pass_barrier(event)
            else:
                self._moves += isinstance(event, xproto.ConfigureNotifyEvent)
                for listener in self.listeners:
                    listener(event)

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self._loop.remove_reader(self._descriptor)
            self.xcb.disconnect()
            for waiting in self._barriers.values():
                if not waiting.done():
                    waiting.set_exception(_Gone(self.display))
            for listener in self.listeners:
                listener(None)

    async def _wait(self, serial: int, who: str) -> None:
        waiting = self._barriers[serial] = self._loop.create_future()
        timers: list[asyncio.TimerHandle] = []

        def look(moves: int) -> None:
            if moves != self._moves and len(timers) < _MOST_PATIENCE:
                timers.append(self._loop.call_later(PATIENCE, look, self._moves))
            elif not waiting.done():
                waiting.set_exception(TimeoutError())

        look(-1)
        try:
            self.flush()
            await waiting
        except TimeoutError:
            # Writing on to a frozen server would fill the socket and then block the whole process.
            self._stalled = who == "X server"
            raise _frozen(self.display, who) from None
        finally:
            timers[-1].cancel()
            del self._barriers[serial]
        if not self.alive:
            raise _Gone(self.display)

    def _pass_barrier(self, event: Any) -> None:
        serial = event.data.data32[0] if isinstance(event, xproto.ClientMessageEvent) else getattr(event, "x", -1)
        if (waiting := self._barriers.get(serial)) and not waiting.done():
            waiting.set_result(None)

    @staticmethod
    def _message(window: int, kind: int, values: Sequence[int]) -> bytes:
        data = [value & 0xFFFFFFFF for value in values] + [0] * (5 - len(values))
        return struct.pack("=BBH7I", 33, 32, 0, window, kind, *data)


class XLink(Link):
    """A part of the port that has an X connection of its own."""

    _x: XConnection

    @property
    def alive(self) -> bool:
        self._x.pump()
        return self._x.alive

    def close(self) -> None:
        self._x.close()


def is_viewable(attributes: Any) -> bool:
    """From a reply to GetWindowAttributes, or the lack of one. A window that only takes input shows nothing."""
    wanted = xproto.MapState.Viewable, xproto.WindowClass.InputOutput
    return bool(attributes) and (attributes.map_state, attributes._class) == wanted
