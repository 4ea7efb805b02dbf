"""Pixels from X11, through shared memory where the server is on this machine."""

import asyncio
import contextlib
import ctypes
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import xcffib
from xcffib import xproto

from lattices.core.api import LatticesError
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import Camera, Seat, unsupported, window_closed
from lattices.core.desktop.x11.connection import XConnection, XLink, is_viewable
from lattices.core.desktop.x11.popups import keyboard_is_grabbed, popups_of

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

_ALL_PLANES = 0xFFFFFFFF
#: An uncovered window counts as redrawn once it has drawn and then been still this long.
_STILL, _LONGEST_REDRAW = 0.04, 0.5

_libc = ctypes.CDLL(None, use_errno=True)
_libc.shmat.restype = ctypes.c_void_p


async def connect(seat: Seat) -> "X11Camera":
    x = await XConnection.open(seat)
    if x.screen.root_depth != 24:
        x.close()
        raise unsupported("be captured", f"its colour depth is {x.screen.root_depth} bits", "Run X at depth 24.")
    camera = X11Camera(x)
    await camera.meet_extensions()
    return camera


class _Segment:
    """A System V segment, marked for removal at once so that it goes with its last user, however that ends."""

    def __init__(self, size: int) -> None:
        self.id = _libc.shmget(0, ctypes.c_size_t(size), 0o1600)
        if self.id < 0:
            raise OSError(ctypes.get_errno(), "No shared memory for a screenshot")
        address = _libc.shmat(self.id, None, 0)
        _libc.shmctl(self.id, 0, None)
        memory = (ctypes.c_ubyte * size).from_address(address)
        weakref.finalize(memory, _libc.shmdt, ctypes.c_void_p(address))
        self.bytes: Pixels = np.frombuffer(memoryview(memory), np.uint8)


class X11Camera(XLink, Camera):
    def __init__(self, x: XConnection) -> None:
        super().__init__()
        self._x = x
        self._shm, self._composite = x.xcb(xcffib.shm.key), x.xcb(xcffib.composite.key)
        self._damage = x.xcb(xcffib.damage.key)
        self._extensions: set[str] = set()
        self._redirected: set[int] = set()
        self._segment: _Segment | None = None
        self._segment_id = x.xcb.generate_id()

    async def meet_extensions(self) -> None:
        names = ("MIT-SHM", "Composite", "DAMAGE")
        replies = await self._x.ask(*(self._x.core.QueryExtension(len(name), name) for name in names))
        self._extensions = {name for name, reply in zip(names, replies, strict=True) if reply.present}
        if not self._x.display.startswith(":"):
            self._extensions.discard("MIT-SHM")
        if {"Composite", "DAMAGE"} <= self._extensions:
            await self._x.ask(self._composite.QueryVersion(0, 4), self._damage.QueryVersion(1, 1))

    async def grab(self, area: Rect) -> "Pixels":
        self._x.check()
        return await self._read(self._x.root, area)

    async def grab_window(self, wid: int, frame: Rect) -> "Pixels":
        x = self._x
        x.check()
        top, above = await self._top_level(wid)
        screen, *shapes = await x.ask(*(x.core.GetGeometry(each) for each in (x.root, top, *above)))
        states = await x.ask(*(x.core.GetWindowAttributes(each) for each in above))
        if not shapes[0]:
            raise window_closed(f"Window {wid}")
        covers = [_rect(shape) for shape, state in zip(shapes[1:], states, strict=True) if shape and is_viewable(state)]
        if (frame & _rect(screen)) == frame and not any((frame & cover).area for cover in covers):
            return await self._read(x.root, frame)
        if not {"Composite", "DAMAGE"} <= self._extensions:
            raise unsupported("capture a covered window", "it lacks the Composite extension", "Raise it first.")
        # While redirected, the window draws into a pixmap of its own. The screen looks the same.
        pixmap, outer = x.xcb.generate_id(), _rect(shapes[0])
        try:
            if top not in self._redirected:
                await self._redirect(top)
            self._composite.NameWindowPixmap(top, pixmap)
            return await self._read(pixmap, (frame & outer).moved(-outer.x, -outer.y))
        finally:
            if x.alive:
                x.core.FreePixmap(pixmap)
                if self.filming:
                    self._redirected.add(top)
                else:
                    self._composite.UnredirectWindow(top, xcffib.composite.Redirect.Automatic)
                x.flush()

    async def astray(self, wids: Sequence[int]) -> bool:
        """Only a compositing manager can draw a window elsewhere, and its overview or switcher grabs the keyboard."""
        x, selection = self._x, f"_NET_WM_CM_S{self._x.xcb.pref_screen}"
        x.check()
        if selection not in x.atom:
            await x.intern([selection])
        (compositor,) = await x.ask(x.core.GetSelectionOwner(x.atom[selection]))
        return bool(compositor.owner) and await keyboard_is_grabbed(x)

    async def popups(self, wids: Sequence[int]) -> list[Rect]:
        x = self._x
        x.check()
        shown = await popups_of(x, wids)
        return [_rect(each) for each in await x.ask(*map(x.core.GetGeometry, shown)) if each]

    async def pointer(self) -> tuple[int, int] | None:
        (reply,) = await self._x.ask(self._x.core.QueryPointer(self._x.root))
        return (reply.root_x, reply.root_y) if reply else None

    async def _top_level(self, wid: int) -> tuple[int, list[int]]:
        """The child of the root that holds a window, and those stacked above it."""
        top = wid
        while True:
            tree, root = await self._x.ask(self._x.core.QueryTree(top), self._x.core.QueryTree(self._x.root))
            if not tree:
                raise window_closed(f"Window {wid}")
            if tree.parent == self._x.root:
                stack = list(root.children)
                return top, stack[stack.index(top) + 1 :] if top in stack else []
            top = tree.parent

    async def _redirect(self, top: int) -> None:
        """Redirect a window, and wait while it draws the parts that were covered."""
        x, drew = self._x, asyncio.Event()

        def hear(event: Any) -> None:
            if isinstance(event, xcffib.damage.NotifyEvent):
                drew.set()

        damage = x.xcb.generate_id()
        x.listeners.append(hear)
        try:
            # With the server held, the app cannot draw before the server's own first report has been heard.
            x.core.GrabServer()
            self._composite.RedirectWindow(top, xcffib.composite.Redirect.Automatic)
            self._damage.Create(damage, top, xcffib.damage.ReportLevel.RawRectangles)
            try:
                await x.barrier()
            finally:
                x.core.UngrabServer()
            drew.clear()
            x.flush()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_REDRAW):
                    await drew.wait()
                    while True:
                        drew.clear()
                        await asyncio.wait_for(drew.wait(), _STILL)
        finally:
            x.listeners.remove(hear)
            if x.alive:
                self._damage.Destroy(damage)

    async def _read(self, drawable: int, area: Rect) -> "Pixels":
        x, size, layout = self._x, area.area * 4, xproto.ImageFormat.ZPixmap
        if "MIT-SHM" in self._extensions:
            if not self._segment or len(self._segment.bytes) < size:
                self._shm.Detach(self._segment_id)
                self._segment = _Segment(size)
                self._shm.Attach(self._segment_id, self._segment.id, False)
            place = (area.x, area.y, area.w, area.h)
            if (await x.ask(self._shm.GetImage(drawable, *place, _ALL_PLANES, layout, self._segment_id, 0)))[0]:
                return self._segment.bytes[:size].reshape(area.h, area.w, 4)
        # A server in another container or on another machine cannot reach our memory.
        (reply,) = await x.ask(x.core.GetImage(layout, drawable, area.x, area.y, area.w, area.h, _ALL_PLANES))
        if not reply:
            raise LatticesError("capture_failed", f"{area} is no longer on the screen.", "Call again.")
        return np.frombuffer(reply.data.buf(), np.uint8).reshape(area.h, area.w, 4)


def _rect(geometry: Any) -> Rect:
    border = 2 * geometry.border_width
    return Rect(geometry.x, geometry.y, geometry.width + border, geometry.height + border)
