"""The list of rows."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from lattices.core.blink.palette.glyphs import paint_glyph
from lattices.core.blink.theme import RADIUS, Theme, font
from lattices.core.domains.palette.entries import Entry

HEIGHT = 44
_KINDS = {"request": "Waits for you", "tile": "Command", "line": "Run", "intent": "Do", "choice": "Did you mean"}
_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
Where = QModelIndex | QPersistentModelIndex


def kind_of(entry: Entry) -> str:
    return _KINDS.get(entry.kind) or entry.kind.capitalize()


def spoken(entry: Entry) -> str:
    return ", ".join(filter(None, (entry.title, entry.detail, kind_of(entry), entry.keys)))


class _Entries(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []

    def rowCount(self, parent: Where | None = None) -> int:
        return len(self.entries)

    def data(self, index: Where, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return spoken(self.entries[index.row()]) if role == Qt.ItemDataRole.AccessibleTextRole else None


class _Painter(QStyledItemDelegate):
    def __init__(self, theme: Theme, model: _Entries) -> None:
        super().__init__(model)
        self._theme, self._model = theme, model
        self._body, self._code, self._small = font(), font("code", code=True), font("small")

    def sizeHint(self, option: QStyleOptionViewItem, index: Where) -> QSize:
        return QSize(1, HEIGHT)

    def paint(self, painter: QPainter, option: Any, index: Where) -> None:
        entry, theme = self._model.entries[index.row()], self._theme
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            self._fill(painter, option.rect, "focus", 0.16 if theme.dark else 0.10, RADIUS["control"])
        paint_glyph(painter, theme, QRectF(option.rect.x() + 8, option.rect.y() + 8, 28, 28), entry)
        room = option.rect.adjusted(48, 0, -12, 0)
        self._ending(painter, room, entry)
        title_room = room.adjusted(0, 0, -room.width() // 4 if entry.detail else 0, 0)
        title_font = self._code if entry.kind in ("verb", "line") else self._body
        room.setLeft(room.left() + self._write(painter, title_room, entry.title, title_font, "ink") + 10)
        self._write(painter, room, entry.detail, self._code if entry.kind == "request" else self._body, "muted")

    def _ending(self, painter: QPainter, room: QRect, entry: Entry) -> None:
        """The hotkey or else the kind, at the right. `room` is left without it."""
        text = entry.keys or kind_of(entry)
        width = QFontMetrics(self._small).horizontalAdvance(text) + 1
        place = QRect(room.right() - width - 6 * bool(entry.keys), room.y(), width, room.height())
        if entry.keys:
            self._fill(painter, place.adjusted(-6, 11, 6, -11), "ink", 0.08, RADIUS["small"])
        self._write(painter, place, text, self._small, "amber" if entry.kind == "request" else "muted")
        room.setRight(place.left() - 20)

    def _fill(self, painter: QPainter, area: QRect, token: str, alpha: float, radius: int) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._theme.colour(token, alpha))
        painter.drawRoundedRect(area, radius, radius)

    def _write(self, painter: QPainter, room: QRect, text: str, face: QFont, token: str) -> int:
        painter.setFont(face)
        painter.setPen(self._theme.colour(token))
        fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
        return painter.drawText(room, _MIDDLE, fitting).width()


class Rows(QListView):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._model = _Entries()
        self.setModel(self._model)
        self.setItemDelegate(_Painter(theme, self._model))
        self.setUniformItemSizes(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName("Results")

    @property
    def entries(self) -> list[Entry]:
        return self._model.entries

    @property
    def chosen(self) -> Entry | None:
        row = self.currentIndex().row()
        return self.entries[row] if row >= 0 else None

    def put(self, entries: list[Entry], keep: Entry | None) -> None:
        """Choose `keep` if it is still there, and otherwise the first."""
        self._model.beginResetModel()
        self._model.entries = entries
        self._model.endResetModel()
        self.choose(next((at for at, each in enumerate(entries) if each.key == keep.key), 0) if keep else 0)

    def choose(self, row: int) -> None:
        if self.entries:
            self.setCurrentIndex(self._model.index(max(0, min(row, len(self.entries) - 1))))
