"""What Blink needs of the X server that Qt does not offer."""

import asyncio
import contextlib
import os
import signal
import struct
import time
from typing import Any, Self, cast

import xcffib
from PySide6.QtGui import QCursor, QRegion
from xcffib import shape, xproto

from lattices.core.api import LatticesError

#: A compositor hears of an unmap on two connections, so both are given time before the window comes back.
_UNMAPPING = 0.02


class XServer:
    def __init__(self) -> None:
        self._xcb = cast(Any, xcffib.Connection(os.environ["DISPLAY"]))
        self._core = self._xcb.core
        self._root = self._xcb.get_setup().roots[self._xcb.pref_screen].root
        self._manager = self._atom(f"_NET_WM_CM_S{self._xcb.pref_screen}")
        self.wayland = bool(os.environ.get("WAYLAND_DISPLAY"))
        self.i3 = bool(self._core.GetProperty(False, self._root, self._atom("I3_PID"), 0, 0, 1).reply().format)
        asyncio.get_running_loop().add_reader(
            self._xcb.get_file_descriptor(), self._hear, self._xcb.get_file_descriptor()
        )

    @classmethod
    def connect(cls) -> Self:
        try:
            return cls()
        except xcffib.XcffibException:
            os.kill(os.getpid(), signal.SIGTERM)
            raise LatticesError("no_desktop", "The X server has ended.", "Call again once it is running.") from None

    def _hear(self, descriptor: int) -> None:
        """When the server goes, Qt ends only a loop of its own, and would spin in ours."""
        try:
            while self._xcb.poll_for_event():
                pass
        except xcffib.ConnectionException:
            asyncio.get_running_loop().remove_reader(descriptor)
            os.kill(os.getpid(), signal.SIGTERM)

    def composited(self) -> bool:
        with contextlib.suppress(xcffib.XcffibException):
            return self.wayland or bool(self._core.GetSelectionOwner(self._manager).reply().owner)
        return False

    def focused(self) -> int:
        with contextlib.suppress(xcffib.XcffibException):
            return int(self._core.GetInputFocus().reply().focus)
        return 0

    def focus(self, window: int) -> None:
        """The window may have closed since."""
        QCursor.pos()  # a round trip on Qt's own connection, after which a window just shown is mapped
        with contextlib.suppress(xcffib.XcffibException):
            self._core.SetInputFocusChecked(xproto.InputFocus.PointerRoot, window, xproto.Time.CurrentTime).check()

    def remap(self, window: int) -> None:
        QCursor.pos()
        with contextlib.suppress(xcffib.XcffibException):
            self._core.UnmapWindowChecked(window).check()
            time.sleep(_UNMAPPING)
            self._core.ConfigureWindowChecked(window, xproto.ConfigWindow.StackMode, [xproto.StackMode.Above]).check()
            self._core.MapWindowChecked(window).check()

    def shape(self, window: int, region: QRegion | None) -> None:
        """Cut a window to a region, or with None make it whole."""
        QCursor.pos()
        boxes = [struct.pack("hhHH", *box.getRect()) for box in cast(Any, region) or ()]
        with contextlib.suppress(xcffib.XcffibException):
            extension = self._xcb(shape.key)
            if region is None:
                extension.MaskChecked(shape.SO.Set, shape.SK.Bounding, window, 0, 0, 0).check()
            else:
                extension.RectanglesChecked(shape.SO.Set, shape.SK.Bounding, 0, window, 0, 0, len(boxes), boxes).check()

    def _atom(self, name: str) -> int:
        return int(self._core.InternAtom(False, len(name), name).reply().atom)
