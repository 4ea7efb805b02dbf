"""The displays and their windows, to scale."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from lattices.core.blink.map.drops import Drop, moved, resized
from lattices.core.blink.painting import painting
from lattices.core.blink.palette.glyphs import colour_of_app, tinted
from lattices.core.blink.theme import Theme, font
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Window
from lattices.core.domains.palette.serving import Mapped

MARGIN, CAPTION = 24, 22
_GRIP, _SLOP = 16, 4
_ALIGN = Qt.AlignmentFlag


def extent(mapped: Mapped) -> Rect:
    return reduce(Rect.__or__, (each.frame for each in mapped.displays))


class Tile(QAbstractButton):
    """A window. It is a button so that Tab reaches it and a screen reader names it."""

    def __init__(self, board: "Board", shown: Window) -> None:
        super().__init__(board)
        self._board, self.shown = board, shown
        self._grabbed: QPoint | None = None
        self._resizing = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grabbed, self._resizing = event.position().toPoint(), self._in_grip(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        board, shapes = self._board, Qt.CursorShape
        if self._grabbed is None:
            self.setCursor(shapes.SizeFDiagCursor if self._in_grip(event) else shapes.OpenHandCursor)
            return
        by = event.position().toPoint() - self._grabbed
        if board.drop or by.manhattanLength() > _SLOP:
            frame = self.shown.frame.moved(round(by.x() / board.scale), round(by.y() / board.scale))
            if self._resizing:
                board.drop = resized(self.shown.frame, (frame.right, frame.bottom), board.mapped.displays)
            else:
                board.drop = moved(frame, board.point(self.mapToParent(event.position())), board.mapped.displays)
            board.ghost.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drop = self._board.drop
        self.abandon()
        if drop:
            self._board.place(self.shown, drop)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.click()

    def abandon(self) -> None:
        self._grabbed = self._board.drop = None
        self._board.ghost.update()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self._board.choose(self)
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, chosen = self._board.theme, self._board.chosen is self
        accent = colour_of_app(theme, self.shown.app.rpartition(".")[2])
        body = QRectF(self.rect()).adjusted(3, 3, -3, -3)
        with painting(self) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("card", 0.96))
            painter.drawRoundedRect(body, 7, 7)
            painter.setPen(QPen(accent, 2.5) if chosen else QPen(tinted(accent, 0.55), 1))
            painter.setBrush(tinted(accent, 0.18 if chosen else 0.10))
            painter.drawRoundedRect(body, 7, 7)
            for line, (text, token) in enumerate(((self.shown.app, "ink"), (self.shown.title, "muted"))):
                painter.setFont(font("small", bold=not line))
                painter.setPen(theme.colour(token))
                fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width() - 24)
                if self.height() > 30 + 17 * line:
                    painter.drawText(QPointF(12, 22 + 17 * line), fitting)
            for reach in (4, 9) if chosen else ():
                corner = body.bottomRight() - QPointF(5, 5)
                painter.drawLine(corner - QPointF(reach, 0), corner - QPointF(0, reach))

    def _in_grip(self, event: QMouseEvent) -> bool:
        return event.position().x() > self.width() - _GRIP and event.position().y() > self.height() - _GRIP


class _Ghost(QWidget):
    """Where the dragged window would land, over all the tiles."""

    def __init__(self, board: "Board") -> None:
        super().__init__(board)
        self._board = board
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (drop := self._board.drop):
            return
        theme, area = self._board.theme, QRectF(self._board.scaled(drop.frame)).adjusted(3, 3, -3, -3)
        words = (drop.name or "").replace("-", " ").capitalize() or f"{drop.frame.w} × {drop.frame.h}"
        with painting(self) as painter:
            painter.setPen(QPen(theme.colour("focus"), 2))
            painter.setBrush(theme.colour("focus", 0.25))
            painter.drawRoundedRect(area, 7, 7)
            painter.setFont(font("small", bold=True))
            pill = painter.boundingRect(area, _ALIGN.AlignCenter, words).adjusted(-10, -4, 10, 4)
            painter.setBrush(theme.colour("focus"))
            painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
            painter.setPen(theme.colour("on-fill"))
            painter.drawText(pill, _ALIGN.AlignCenter, words)


class Board(QWidget):
    #: The windows, or the choice among them, are not what they were.
    changed = Signal()

    def __init__(self, theme: Theme, place: Callable[[Window, Drop], None], visit: Callable[[], None]) -> None:
        super().__init__()
        self.theme, self.place, self._visit = theme, place, visit
        self.mapped = Mapped([], [])
        self.scale = 1.0
        self.drop: Drop | None = None
        self.chosen: Tile | None = None
        self.ghost = _Ghost(self)
        self._origin = QPointF()
        self.tiles: dict[int, Tile] = {}
        self.setAccessibleName("Displays and windows")

    def show_desk(self, mapped: Mapped) -> None:
        self.mapped, present = mapped, {each.wid for each in mapped.windows}
        for wid in self.tiles.keys() - present:
            gone = self.tiles.pop(wid)
            if gone is self.chosen:
                gone.abandon()
                self.chosen = None
            gone.hide()
            gone.deleteLater()
        for window in mapped.windows:
            tile = self.tiles[window.wid] = self.tiles.get(window.wid) or self._new_tile(window)
            tile.shown = window
            tile.setAccessibleName(f"{window.app}: {window.title}")
            tile.setAccessibleDescription(f"{window.frame}, on display {window.display}")
        self._lay_out()

    def begin(self) -> None:
        """Choose the front window, and have Tab go from there to the back."""
        tiles = [self.tiles[each.wid] for each in self.mapped.windows]
        for one, other in pairwise(tiles):
            QWidget.setTabOrder(one, other)
        (tiles[0] if tiles else self).setFocus()
        if tiles:
            self.choose(tiles[0])

    def choose(self, tile: Tile) -> None:
        self.chosen = tile
        self._lay_out()

    def scaled(self, frame: Rect) -> QRect:
        corner = self._origin + QPointF(frame.x, frame.y) * self.scale
        return QRectF(corner.x(), corner.y(), frame.w * self.scale, frame.h * self.scale).toRect()

    def point(self, at: QPointF) -> tuple[int, int]:
        found = ((at - self._origin) / self.scale).toPoint()
        return found.x(), found.y()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            painter.setFont(font("small"))
            for display in self.mapped.displays:
                area, size = QRectF(self.scaled(display.frame)).adjusted(0.5, 0.5, -0.5, -0.5), display.frame
                painter.setPen(self.theme.colour("line"))
                painter.setBrush(self.theme.colour("ground"))
                painter.drawRoundedRect(area, 9, 9)
                painter.setPen(self.theme.colour("muted"))
                caption = f"{display.display_index} · {display.name} · {size.w} × {size.h}"
                painter.drawText(area.adjusted(0, area.height() + 4, 0, CAPTION), _ALIGN.AlignCenter, caption)
                if not self.mapped.windows:
                    painter.drawText(area, _ALIGN.AlignCenter, "Windows that you open show here.")

    def _new_tile(self, window: Window) -> Tile:
        tile = Tile(self, window)
        tile.clicked.connect(self._visit)
        tile.show()
        return tile

    def _lay_out(self) -> None:
        if not self.mapped.displays:
            return
        whole, room = extent(self.mapped), QRectF(self.rect()).adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN - CAPTION // 2)
        self.scale = max(0.01, min(room.width() / whole.w, room.height() / whole.h))
        self._origin = room.center() - QPointF(whole.x + whole.w / 2, whole.y + whole.h / 2) * self.scale
        for window in reversed(self.mapped.windows):
            self.tiles[window.wid].setGeometry(self.scaled(window.frame & whole))
            self.tiles[window.wid].raise_()
        for each in filter(None, (self.chosen, self.ghost)):
            each.raise_()
        self.ghost.setGeometry(self.rect())
        self.changed.emit()
        self.update()
