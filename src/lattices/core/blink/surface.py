"""The one kind of window that Blink has. It places itself, stays on top and takes no focus unless it asks."""

import asyncio
import time
from typing import Literal

from PySide6.QtCore import QEvent, QMargins, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QBitmap,
    QColor,
    QHideEvent,
    QImage,
    QMouseEvent,
    QMoveEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QRegion,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from lattices.core.blink.loop import spawn
from lattices.core.blink.painting import painting
from lattices.core.blink.shell import Shell
from lattices.core.blink.theme import RADIUS
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.overlays import Overlay

#: A drawing lets clicks through. A panel takes them. A window is an ordinary one, with a title bar.
Role = Literal["drawing", "panel", "window"]

_TYPE = Qt.WindowType
# The type keeps sway from giving it the keyboard.
_UNMANAGED = _TYPE.ToolTip | _TYPE.FramelessWindowHint | _TYPE.BypassWindowManagerHint | _TYPE.WindowStaysOnTopHint
_FLAGS = {
    "drawing": _UNMANAGED | _TYPE.WindowTransparentForInput | _TYPE.WindowDoesNotAcceptFocus,
    "panel": _UNMANAGED & ~_TYPE.ToolTip | _TYPE.Tool,
    "window": _TYPE.Dialog,
}
_MANAGED = _TYPE.Dialog | _TYPE.FramelessWindowHint | _TYPE.WindowStaysOnTopHint
_REACHING_MS = 30
_SHADOW = QMargins(16, 12, 16, 20)


class Surface(QWidget):
    """A card with round corners. Give it a layout; the room for its shadow is kept apart from that."""

    #: The keyboard went to another window after `take_keyboard`.
    keyboard_lost = Signal()
    #: Higher ones are in front.
    level: float = 0
    radius = RADIUS["card"]
    #: The token of its outline's colour.
    edge = "line"
    shadow = _SHADOW
    #: Whether agents are kept from clicking where it is.
    listed = True
    #: Whether its silhouette depends on more than its size.
    changes_shape = False

    def __init__(self, shell: Shell, title: str, role: Role = "panel", *, guarded: bool = False) -> None:
        """guarded: It acts as the person, so agents may neither see nor operate it."""
        super().__init__(None, _FLAGS[role])
        self.shell, self.theme, self.role, self.guarded = shell, shell.theme, role, guarded
        self.composited = False
        self.has_keyboard = False
        #: When it was last put on the screen.
        self.mapped = 0.0
        self._shaped: QSize | None = None
        self._had_focus = 0
        self._was_active = False
        #: Where it belongs while the desktop manages it.
        self._asked: QRect | None = None
        self._seizing = asyncio.Lock()
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        if role != "window":
            self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
            self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
            self.setAttribute(Qt.WidgetAttribute.WA_X11NetWmWindowTypeNotification)

    @property
    def card(self) -> QRect:
        """Its visible edge on the desktop, in Qt's pixels."""
        return self._asked or self.geometry().marginsRemoved(self.contentsMargins())

    @property
    def frame(self) -> Rect:
        """The same in the desktop's pixels."""
        return self.shell.from_qt(self.card)

    @property
    def managed(self) -> bool:
        """Whether the desktop places and stacks it. sway centres such a window whenever it asks for either."""
        return not self.windowFlags() & _TYPE.BypassWindowManagerHint

    def place(self, card: QRect) -> None:
        if self._asked:
            if card != self._asked:
                self._asked = card
                spawn(self._seize(card))
            return
        if not self.isVisible() and self.role != "window":
            self.composited = self.shell.x.composited()
            self.setContentsMargins(self.shadow if self.composited else QMargins())
        outer = card.marginsAdded(self.contentsMargins())
        if self.isVisible():
            self._declare(outer)
        self.setGeometry(outer)

    def present(self, card: QRect | None = None, *, keyboard: bool = False) -> None:
        """Show it, in front of others of its level. `hide` takes it away, and `dispose` for good."""
        self.place(card or self.card)
        self.reshape(anew=self.changes_shape)
        if keyboard:
            self.take_keyboard()
        elif self.role == "panel" and not self.has_keyboard:
            self._become(managed=False)
        self._show()

    def dispose(self) -> None:
        self.hide()
        self.deleteLater()

    def take_keyboard(self) -> None:
        if self.has_keyboard and self.isActiveWindow():
            return
        wayland, card = self.shell.x.wayland, self.card
        if wayland and self.role == "panel":  # compositors give the keyboard only to windows that they manage
            self._become(managed=True)
        self._had_focus = 0 if wayland or self.role == "window" else self.shell.x.focused()
        self._show()
        self.has_keyboard, self._was_active = True, False
        # Hidden and shown again at once, it never lost the focus as far as Qt heard, and so would stay inactive.
        if QApplication.focusWindow() is self.windowHandle():
            QApplication.setActiveWindow(self)
        if wayland or self.role == "window":
            self._asked = card if self.role == "panel" else None
            spawn(self._seize(self._asked))
        else:
            self.shell.x.focus(self.winId())
            if self.shell.x.i3:  # it would not take the keyboard back for the window that it believes to have it
                self.windowHandle().setMouseGrabEnabled(True)

    def release_keyboard(self) -> None:
        """Give it back to the window that had it. Hiding does so too."""
        if not self.has_keyboard:
            return
        self.has_keyboard = False
        if self.role == "window":
            return
        if not self.shell.x.wayland:
            self.windowHandle().setMouseGrabEnabled(False)
            if self._had_focus and self.shell.x.focused() == self.winId():
                self.shell.x.focus(self._had_focus)
        elif self.isVisible():
            self._become(managed=False)
            self._show()

    def silhouette(self, painter: QPainter) -> None:
        """Paint its shape for where there is no compositor, and so no translucency."""
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(Qt.GlobalColor.black)
        painter.drawRoundedRect(QRectF(self.contentsRect()), self.radius, self.radius)

    def reshape(self, *, anew: bool = False) -> None:
        """Qt's own masks are in its pixels, and so are ragged at scale 2."""
        scale = self.devicePixelRatio()
        size = None if self.composited or self.role == "window" else self.size() * scale
        if size == self._shaped and not (anew and size):
            return
        self._shaped = size
        if size is None:
            self.shell.x.shape(self.winId(), None)
            return
        image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(scale)
        image.fill(0)
        with painting(image) as painter:
            painter.setFont(self.font())
            self.silhouette(painter)
        image.setDevicePixelRatio(1)
        self.shell.x.shape(self.winId(), QRegion(QBitmap.fromImage(image.createAlphaMask())))

    def paint(self, painter: QPainter) -> None:
        """Draw the card. A subclass draws more, or something else."""
        card = QRectF(self.contentsRect())
        if self.composited:
            self.paint_shadow(painter, card)
        else:
            painter.fillRect(card, self.theme.colour(self.edge))
        painter.setPen(QPen(self.theme.colour(self.edge), 1))
        painter.setBrush(self.theme.colour("card"))
        painter.drawRoundedRect(card.adjusted(0.5, 0.5, -0.5, -0.5), self.radius, self.radius)

    def setVisible(self, visible: bool) -> None:
        if not visible and not self.shell.x.wayland:
            self.release_keyboard()
        super().setVisible(visible)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.role == "window":
            return
        if not self.mapped:  # a compositor maps a window when it gets its first picture
            self.mapped = time.monotonic()
            QTimer.singleShot(_REACHING_MS, self.shell.uncover)
        with painting(self) as painter:
            self.paint(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.isVisible():
            self.reshape()
            self._declare(self.frameGeometry())

    def moveEvent(self, event: QMoveEvent) -> None:
        if self.isVisible():
            self._declare(self.frameGeometry())
            self.shell.uncover()

    def redraw(self) -> None:
        self.update()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.has_keyboard, self._asked = False, None
            self._declare(None)
            if self in self.shell.showing:
                self.shell.showing.remove(self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.has_keyboard and not self.rect().contains(event.position().toPoint()):
            self._lose_keyboard()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.has_keyboard and self.role == "panel":
            if self.isActiveWindow():
                self._was_active = True
            # Qt may tell of a loss late, when the window has been opened again, so the server is asked.
            elif self._was_active and not QApplication.activePopupWidget() and self.shell.x.focused() != self.winId():
                self._lose_keyboard()

    def _declare(self, outer: QRect | None) -> None:
        solid = self.role == "panel"
        if not (self.listed and (solid or self.guarded)):
            return
        overlay = None if outer is None else Overlay(self.shell.from_qt(outer).grown(1, 1, 1, 1), self.guarded, solid)
        if self.shell.ledger.note(self, overlay) and self.guarded and self.shell.glass:
            QTimer.singleShot(0, self.shell.redraw)

    def _lose_keyboard(self) -> None:
        self.keyboard_lost.emit()
        self.release_keyboard()

    def _show(self) -> None:
        self._declare(self.geometry())
        self.mapped = self.mapped if self.isVisible() else 0
        self.show()
        if not self.managed:
            self.raise_()
        if self in self.shell.showing:
            self.shell.showing.remove(self)
        self.shell.showing.append(self)
        self.shell.restack(above=self.level)

    async def _seize(self, card: QRect | None) -> None:
        async with self._seizing:
            if self.has_keyboard and card == self._asked:  # or a later request has overtaken this one
                frame = card and self.shell.from_qt(card.marginsAdded(self.contentsMargins()))
                await self.shell.daemon.call("canvas.seize", {"title": self.windowTitle(), "frame": frame})

    def _become(self, *, managed: bool) -> None:
        if self.managed != managed:
            geometry = self.card.marginsAdded(self.contentsMargins())
            self.hide()
            self.destroy()  # Qt and the compositors go by what a window was when it was made
            self.setAttribute(Qt.WidgetAttribute.WA_X11NetWmWindowTypeNotification, not managed)
            self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, not managed)
            self.setWindowFlags(_MANAGED if managed else _FLAGS["panel"])
            self.setGeometry(geometry)

    def paint_shadow(self, painter: QPainter, card: QRectF) -> None:
        reach = self.shadow.left()
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for step in range(-4, reach, 2):
            strength = (0.30 if self.theme.dark else 0.14) * (1 - (step + 4) / (reach + 4)) ** 2
            painter.setPen(QPen(QColor.fromRgbF(0, 0, 0, strength), 2))
            ring = card.adjusted(-step - 1, 3 - step, step + 1, step + 5)
            painter.drawRoundedRect(ring, self.radius + step + 1, self.radius + step + 1)
