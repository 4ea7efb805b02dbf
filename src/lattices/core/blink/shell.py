"""The desktop as Blink knows it, and the windows that Blink has on it."""

import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QCursor, QGuiApplication, QScreen

from lattices.core.api import Service
from lattices.core.blink.daemon import Daemon
from lattices.core.blink.ledger import Ledger
from lattices.core.blink.theme import Theme
from lattices.core.blink.xserver import XServer
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import Seat
from lattices.core.desktop.scene import Display, display_of
from lattices.core.desktop.wayland.client import Connection
from lattices.core.desktop.wayland.glass import Glass
from lattices.core.desktop.wayland.protocols import LAYER_SHELL

if TYPE_CHECKING:
    from lattices.core.blink.surface import Surface


def _native(screen: QScreen) -> QRectF:
    """Qt scales a screen's size and leaves its corner where the X server has it."""
    return QRectF(screen.geometry().topLeft(), screen.size().toSizeF() * screen.devicePixelRatio())


async def _open_glass() -> Glass | None:
    wayland = await Connection.open(Seat("", dict(os.environ)))
    if wayland.offers(LAYER_SHELL.name):
        return Glass(wayland)
    wayland.close()
    return None


class Shell(Service):
    """Verbs speak of the desktop's pixels, as `Rect`. Widgets are laid out in Qt's, which are larger at scale 2."""

    def __init__(self, theme: Theme, daemon: Daemon) -> None:
        self.theme = theme
        self.daemon = daemon
        self.x = XServer.connect()
        self.displays: list[Display] = []
        #: The display of the front window.
        self.current = 0
        #: Back to front.
        self.showing: list[Surface] = []
        #: Called after the displays or their work areas have changed.
        self.watchers: list[Callable[[], object]] = []
        #: Where the compositor has layer-shell.
        self.glass: Glass | None = None
        self.ledger = Ledger()

    async def follow(self, displays: list[Display], current: int) -> None:
        changed, self.displays, self.current = displays != self.displays, displays, current
        if changed and self.x.wayland:
            self.glass = self.glass or await _open_glass()
            if self.glass:
                await self.glass.survey()
        for watcher in self.watchers if changed else ():
            watcher()
        if not self.x.wayland:  # some window managers put a new window above even those that they do not manage
            self.restack()

    def restack(self, above: float = float("-inf")) -> None:
        self.showing.sort(key=lambda each: each.level)
        for surface in self.showing:
            if surface.level > above and not surface.managed:
                surface.raise_()

    def uncover(self) -> None:
        """Compositors stack XWayland's unmanaged windows as they were mapped, so a covered one is mapped again."""
        lower: list[Surface] = []
        for surface in sorted(self.showing, key=lambda each: each.level) if self.x.wayland else ():
            if surface.managed or surface.testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen):
                continue
            later = (each for each in lower if each.mapped > surface.mapped > 0 and each.level < surface.level)
            if any(each.geometry().intersects(surface.geometry()) for each in later):
                surface.mapped = time.monotonic()
                self.x.remap(surface.winId())
            lower.append(surface)

    async def painted(self) -> None:
        """Return when the X server, or the compositor, has what was last shown or hidden."""
        QGuiApplication.sync()
        if self.glass:
            await self.glass.wayland.roundtrip()  # which brings a new pane's size
            await self.glass.wayland.roundtrip()

    def redraw(self) -> None:
        for surface in self.showing:
            if surface.role == "drawing":
                surface.redraw()

    def work_area(self, display: int | None = None) -> QRect:
        """What panels leave free on a display; by default on the one where the person works."""
        index = self.current if display is None else display
        return self.to_qt(self.displays[min(index, len(self.displays) - 1)].visible_frame)

    def pointer(self) -> QPoint:
        """Under XWayland, where it was last over one of its windows."""
        return QCursor.pos()

    def to_qt(self, frame: Rect) -> QRect:
        ratio, (left, top) = self._ratio(), self._corner()
        seen = QRectF((frame.x - left) * ratio, (frame.y - top) * ratio, frame.w * ratio, frame.h * ratio)
        screens = QGuiApplication.screens()
        screen = next((each for each in screens if _native(each).contains(seen.center())), screens[0])
        corner, scale = _native(screen).topLeft(), screen.devicePixelRatio()
        return QRectF(corner + (seen.topLeft() - corner) / scale, seen.size() / scale).toRect()

    def from_qt(self, area: QRect) -> Rect:
        screen = QGuiApplication.screenAt(area.center()) or QGuiApplication.primaryScreen()
        corner, scale = _native(screen).topLeft(), screen.devicePixelRatio()
        ratio, (left, top) = self._ratio(), self._corner()
        at, size = (corner + (area.topLeft().toPointF() - corner) * scale) / ratio, area.size() * (scale / ratio)
        return Rect(round(at.x()) + left, round(at.y()) + top, size.width(), size.height())

    def point_to_qt(self, x: int, y: int) -> QPoint:
        return self.to_qt(Rect(x, y, 1, 1)).topLeft()

    def point_from_qt(self, point: QPoint) -> tuple[int, int]:
        pixel = self.from_qt(QRect(point, point))
        return pixel.x, pixel.y

    def display_at(self, area: QRect) -> int:
        return display_of(self.from_qt(area), self.displays)

    def _corner(self) -> tuple[int, int]:
        return min(each.frame.x for each in self.displays), min(each.frame.y for each in self.displays)

    def _ratio(self) -> float:
        """X pixels to one of the desktop's. Some compositors give XWayland more, so that its apps are sharp."""
        if not self.x.wayland:
            return 1
        width = max(each.frame.right for each in self.displays) - self._corner()[0]
        return max(1, max(_native(each).right() for each in QGuiApplication.screens()) / width)
