"""Whether an X11 screen is locked.

X has no such state. A locker such as i3lock, slock or xscreensaver covers a monitor with a window that the
window manager does not manage, and grabs the keyboard.
"""

import itertools
from typing import Any

from xcffib import xproto

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import LockWatch, Seat
from lattices.core.desktop.scene import BLINK
from lattices.core.desktop.x11.connection import XConnection, XLink, is_viewable
from lattices.core.desktop.x11.popups import keyboard_is_grabbed
from lattices.core.desktop.x11.properties import Property


async def connect(seat: Seat) -> "X11LockWatch":
    return X11LockWatch(await XConnection.open(seat))


class X11LockWatch(XLink, LockWatch):
    def __init__(self, x: XConnection) -> None:
        self._x = x
        self._known_unlocked = False
        x.core.ChangeWindowAttributes(x.root, xproto.CW.EventMask, [xproto.EventMask.SubstructureNotify])
        x.listeners.append(self._hear)

    async def locked(self, monitors: list[Rect]) -> bool:
        self._x.check()
        if self._known_unlocked:
            return False
        self._known_unlocked = True
        covered = any(frame & each == each for frame in await self._unmanaged() for each in monitors)
        self._known_unlocked &= not covered
        return covered and await keyboard_is_grabbed(self._x)

    def _hear(self, event: Any) -> None:
        if getattr(event, "override_redirect", False):
            self._known_unlocked = False

    async def _unmanaged(self) -> list[Rect]:
        """Those above every managed window. Compositors keep a screen-sized one of their own at the bottom."""
        x = self._x
        (tree,) = await x.ask(x.core.QueryTree(x.root))
        states = await x.ask(*(x.core.GetWindowAttributes(each) for each in tree.children))
        showing = [(window, state) for window, state in zip(tree.children, states, strict=True) if is_viewable(state)]
        on_top = [each for each, _ in itertools.takewhile(lambda each: each[1].override_redirect, reversed(showing))]
        apps = await x.ask(*(x.core.GetProperty(False, each, xproto.Atom.WM_CLASS, 0, 0, 8) for each in on_top))
        # A backdrop of Blink's covers a monitor too, and any open menu grabs the keyboard.
        others = [each for each, app in zip(on_top, apps, strict=True) if BLINK not in Property.of(app).text()]
        shapes = await x.ask(*map(x.core.GetGeometry, others))
        return [Rect(each.x, each.y, each.width, each.height) for each in shapes if each]
