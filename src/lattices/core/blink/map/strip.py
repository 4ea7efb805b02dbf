"""A row of the windows' names, by which the pointer reaches one that others cover."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QWidget

from lattices.core.blink.map.board import MARGIN, Board, Tile
from lattices.core.blink.painting import painting
from lattices.core.blink.palette.glyphs import colour_of_app
from lattices.core.blink.theme import font

_WIDEST, _GAP = 132, 6


class Strip(QWidget):
    def __init__(self, board: Board) -> None:
        super().__init__()
        self._board = board
        self.setFixedHeight(36)
        board.changed.connect(self.update)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for tile, area in self._chips():
            if area.contains(event.position()):
                tile.setFocus()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._board.theme
        with painting(self) as painter:
            painter.setFont(font("small"))
            for tile, area in self._chips():
                chosen, words = tile is self._board.chosen, area.adjusted(22, 0, -6, 0)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour("ink", 0.13 if chosen else 0.05))
                painter.drawRoundedRect(area, 12, 12)
                painter.setBrush(colour_of_app(theme, tile.shown.app.rpartition(".")[2]))
                painter.drawEllipse(QPointF(area.x() + min(12, area.width() / 2), area.center().y()), 4, 4)
                painter.setPen(theme.colour("ink" if chosen else "muted"))
                title = tile.shown.title or tile.shown.app
                fitting = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, int(words.width()))
                painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, fitting)

    def _chips(self) -> list[tuple[Tile, QRectF]]:
        tiles = list(self._board.tiles.values())
        step = min(_WIDEST + _GAP, (self.width() - 2 * MARGIN) / max(1, len(tiles)))
        left = (self.width() - step * len(tiles) + _GAP) / 2
        return [(each, QRectF(left + step * at, 0, step - _GAP, 24)) for at, each in enumerate(tiles)]
