"""A window that is only looked at: clicks go through it."""

import math

from PySide6.QtCore import QEvent, QMargins, QPoint, QRect, Qt
from PySide6.QtGui import QHideEvent, QImage, QPainter, QRegion
from PySide6.QtWidgets import QWidget

from lattices.core.blink.shell import Shell
from lattices.core.blink.surface import Surface
from lattices.core.desktop.wayland.glass import Picture


class Drawing(Surface):
    """Where the compositor has layer-shell, Qt renders it and the compositor is handed the picture."""

    level: float = 10

    def __init__(self, shell: Shell, title: str, *, clickable: bool = False) -> None:
        super().__init__(shell, title, "panel" if clickable else "drawing")
        self._glass = None if clickable else shell.glass
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen, bool(self._glass))

    def present(self, card: QRect | None = None, *, keyboard: bool = False) -> None:
        super().present(card)
        self.redraw()

    def redraw(self) -> None:
        """After a change to what it shows, or to where it is."""
        if not self._glass:
            self.update()
        elif self.isVisible():
            frame = self.shell.from_qt(self.geometry())
            scale = math.ceil(self.shell.displays[self.shell.display_at(self.geometry())].scale)
            image = self._picture(frame.w * scale, frame.h * scale)
            self._glass.show(self, Picture(frame, scale, bytes(image.constBits())))

    def _picture(self, width: int, height: int) -> QImage:
        image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(0)
        image.setDevicePixelRatio(width / self.width())
        with QPainter(image) as painter:
            painter.setOpacity(self.windowOpacity())
            self.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren | QWidget.RenderFlag.IgnoreMask)
            # Layer-shell is in front of XWayland, and nothing may be drawn over the buttons that approve.
            painter.setOpacity(1)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Clear)
            for guarded in (each for each in self.shell.showing if each.guarded and self._glass):
                painter.fillRect(guarded.card.translated(-self.pos()), Qt.GlobalColor.black)
        return image

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if self._glass:
            self._glass.remove(self)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self.redraw()


class Figure(Drawing):
    """A drawing of any shape. Without a compositor it is cut out along what it paints."""

    shadow = QMargins()
    changes_shape = True

    def silhouette(self, painter: QPainter) -> None:
        self.paint(painter)
