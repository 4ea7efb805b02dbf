"""What `canvas.draw` puts on the screen: cards of text, outlines and arrows."""

from PySide6.QtCore import QLineF, QMargins, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from lattices.core.blink.drawing import Drawing, Figure
from lattices.core.blink.painting import Strokes, draw_strokes, painting, round_pen
from lattices.core.blink.shell import Shell
from lattices.core.blink.theme import ACCENT, RADIUS, Theme, font
from lattices.core.blink.widgets import label

COLOURS = {"info": "blue", "success": "green", "warning": "attention", "danger": "red", "playful": "magenta"}
# Strokes in a square from 0 to 10.
_GLYPHS: dict[str, Strokes] = {
    "info": [[(5, 4.6), (5, 8.2)], [(5, 1.9), (5, 2)]],
    "success": [[(1.6, 5.4), (4, 7.8), (8.4, 2.6)]],
    "warning": [[(5, 1.8), (5, 5.4)], [(5, 8), (5, 8.1)]],
    "danger": [[(2.3, 2.3), (7.7, 7.7)], [(7.7, 2.3), (2.3, 7.7)]],
    "playful": [[(2.8, 2.6), (2.8, 3.4)], [(7.2, 2.6), (7.2, 3.4)], [(2, 6.6), (3.8, 8), (6.2, 8), (8, 6.6)]],
}
_WIDEST = 420


def within(card: QRect, area: QRect) -> QRect:
    left = max(area.left(), min(card.left(), area.right() + 1 - card.width()))
    top = max(area.top(), min(card.top(), area.bottom() + 1 - card.height()))
    return QRect(QPoint(left, top), card.size())


def ink_on(theme: Theme, token: str) -> QColor:
    return theme.colour("on-attention" if token in ACCENT or token == "attention" else "on-fill")


class Badge(QWidget):
    """A rounded square with a letter, or with the glyph of a style."""

    def __init__(self, theme: Theme, token: str, sign: str, side: int = 28) -> None:
        super().__init__()
        self._theme, self._token, self._sign = theme, token, sign
        self.setFixedSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._theme.colour(self._token))
            painter.drawRoundedRect(self.rect(), self.width() * 0.3, self.width() * 0.3)
            painter.setPen(round_pen(ink_on(self._theme, self._token), 1.7))
            if self._sign not in _GLYPHS:
                painter.setFont(font("large" if self.width() > 30 else "body", bold=True))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._sign)
                return
            painter.scale(self.width() / 20, self.width() / 20)
            painter.translate(5, 5)
            draw_strokes(painter, _GLYPHS[self._sign])


def breakable(text: str) -> str:
    """With places to wrap inside a word too long for a card, such as a path."""
    words = (word if len(word) < 32 else "\u200b".join(word) for word in text.split(" "))
    return " ".join(words)


class Card(Drawing):
    """A toast: a badge, a line, and perhaps more lines below."""

    clicked = Signal()

    def __init__(self, shell: Shell, title: str, badge: Badge, text: str, detail: str, clickable: bool = False) -> None:
        super().__init__(shell, title, clickable=clickable)
        self.setAccessibleName(f"{text} {detail}".strip())
        self._row, lines = QHBoxLayout(self), QVBoxLayout()
        self._row.setContentsMargins(12, 12, 18, 12)
        self._row.setSpacing(12)
        self._row.addWidget(badge, 0, Qt.AlignmentFlag.AlignTop if len(text + detail) > 90 else Qt.AlignmentFlag(0))
        self._row.addLayout(lines, 1)
        lines.setSpacing(2)
        self._labels: list[QLabel] = [label(breakable(text), "strong", wrap=True)]
        self._labels += [label(breakable(detail), "muted", wrap=True)] if detail else []
        for each in self._labels:
            lines.addWidget(each)
        self._beside = badge.width() + 42

    def natural_size(self) -> QSize:
        wide = max(each.fontMetrics().size(0, each.text()).width() for each in self._labels) + 2
        width = min(_WIDEST, wide + self._beside)
        return QSize(width, self._row.heightForWidth(width))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()


class Tag(Drawing):
    """A few words on a colour."""

    radius = RADIUS["control"]
    shadow = QMargins(8, 6, 8, 12)

    def __init__(self, shell: Shell, title: str, text: str, token: str) -> None:
        super().__init__(shell, title)
        self._text, self._token = breakable(text), token
        self.setAccessibleName(text)
        self.setFont(font("code", bold=True))

    def natural_size(self) -> QSize:
        text = self.fontMetrics().boundingRect(QRect(0, 0, _WIDEST, 0), Qt.TextFlag.TextWordWrap, self._text)
        return text.size() + QSize(22, 12)

    def paint(self, painter: QPainter) -> None:
        card = self.contentsRect()
        if self.composited:
            self.paint_shadow(painter, QRectF(card))
        else:
            painter.fillRect(card, self.theme.colour(self._token))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self.theme.colour(self._token))
        painter.drawRoundedRect(card, self.radius, self.radius)
        painter.setPen(ink_on(self.theme, self._token))
        painter.drawText(card.adjusted(11, 6, -10, 0), Qt.TextFlag.TextWordWrap, self._text)


class Outline(Figure):
    #: From what it surrounds to the edge of its window.
    REACH = 12

    def __init__(self, shell: Shell, title: str, token: str) -> None:
        super().__init__(shell, title)
        self._token = token

    def surround(self, area: QRect) -> None:
        """At the edge of the screen it moves inwards, to stay in sight."""
        screen = self.shell.to_qt(self.shell.displays[self.shell.display_at(area)].frame)
        room = screen.adjusted(4, 4, -4, -4)
        area = area & room if screen.contains(area) and area.intersects(room) else area
        self.present(area.adjusted(-self.REACH, -self.REACH, self.REACH, self.REACH))

    def paint(self, painter: QPainter) -> None:
        ring = QRectF(self.rect()).adjusted(9.5, 9.5, -9.5, -9.5)
        glow = [(16, 0.07), (11, 0.10), (7, 0.16)] if self.composited else []
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for width, strength in [*glow, (3, 1)]:
            painter.setPen(QPen(self.theme.colour(self._token, strength), width))
            painter.drawRoundedRect(ring, 8, 8)


class Arrow(Figure):
    def __init__(self, shell: Shell, title: str, token: str, tail: QPoint, tip: QPoint) -> None:
        super().__init__(shell, title)
        self._token = token
        line = QLineF(tail, tip)
        bend = line.center() + QPointF(line.dy(), -line.dx()) * 0.14
        ahead = (line.p2() - bend) / max(1, QLineF(bend, line.p2()).length())
        neck, side = line.p2() - ahead * 20, QPointF(-ahead.y(), ahead.x()) * 9
        self._shaft, self._head = QPainterPath(line.p1()), QPolygonF([line.p2() - ahead * 3, neck + side, neck - side])
        self._shaft.quadTo(bend, neck)
        self.area = (self._shaft.boundingRect() | self._head.boundingRect()).toAlignedRect().adjusted(-8, -8, 8, 8)

    def paint(self, painter: QPainter) -> None:
        painter.translate(-self.area.topLeft())
        for token, width in (("card", 8), (self._token, 4))[not self.composited :]:
            painter.setPen(round_pen(self.theme.colour(token), width))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawPath(self._shaft)
            painter.setBrush(self.theme.colour(token))
            painter.drawPolygon(self._head)
