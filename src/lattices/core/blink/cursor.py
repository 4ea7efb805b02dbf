"""An agent's own cursor, and the rings that show where the person's pointer is."""

import asyncio

from PySide6.QtCore import QEasingCurve, QPoint, QPointF, QRect, QRectF, QSize, Qt, QVariantAnimation
from PySide6.QtGui import QPainter, QPen, QPolygonF, QTransform

from lattices.core.api import Service
from lattices.core.blink.drawing import Figure
from lattices.core.blink.painting import accent_of, round_pen
from lattices.core.blink.shell import Shell
from lattices.core.blink.theme import font
from lattices.core.desktop.geometry import Rect
from lattices.core.domains.computer.cursor import CursorAppearance

# The tip is at the origin, and a regular cursor is about 22 high.
_SHAPES: dict[str, list[tuple[float, float]]] = {
    "shard": [(0, 0), (18, 12), (9, 14), (4, 22)],
    "chevron": [(0, 0), (19, 10), (7, 9), (5, 21)],
    "facet": [(0, 0), (15, 7), (17, 17), (5, 18)],
    "wedge": [(0, 0), (18, 13), (4, 22)],
    "prism": [(0, 0), (14, 7), (15, 21), (2, 16)],
    "notch": [(0, 0), (17, 13), (10, 14), (13, 21), (9, 23), (6, 16), (1, 21)],
}
_SIZES = {"small": 0.8, "regular": 1.0, "large": 1.4}
_GLIDE_MS, _PULSE_MS, _LINGERS = 260, 1400, 8
_PULSE_REACH = 90


class _Cursor(Figure):
    level = 25

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Lattices cursor")
        self.setFont(font("small", bold=True))
        self.tip = QPoint()
        self._text = self._token = ""
        self._shape, self._pill, self._bounds = QPolygonF(), QRectF(), QRect()

    def dress(self, agent: str, text: str, look: CursorAppearance) -> None:
        turn = QTransform().rotate(look.angle_deg).scale(_SIZES[look.size], _SIZES[look.size])
        self._shape = turn.map(QPolygonF([QPointF(*each) for each in _SHAPES[look.shape]]))
        self._token, self._text = (
            accent_of(agent),
            self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, 260),
        )
        corner = self._shape.boundingRect().bottomRight() - QPointF(2, 2)
        self._pill = QRectF(
            round(corner.x()), round(corner.y()), self.fontMetrics().horizontalAdvance(self._text) + 18, 23
        )
        self._bounds = (self._shape.boundingRect() | self._pill).toAlignedRect().adjusted(-3, -3, 3, 3)
        self.setAccessibleName(text)

    def point_at(self, tip: QPoint) -> QRect:
        self.tip = tip
        return self._bounds.translated(tip)

    def paint(self, painter: QPainter) -> None:
        painter.translate(-self._bounds.topLeft())
        painter.setBrush(self.theme.colour(self._token))
        ink = self.theme.colour("on-attention")
        painter.setPen(round_pen(ink, 1.5))
        painter.drawPolygon(self._shape)
        painter.drawRoundedRect(self._pill, 9, 9)
        painter.drawText(self._pill, Qt.AlignmentFlag.AlignCenter, self._text)


class _Rings(Figure):
    level = 25
    progress = 0.0

    def paint(self, painter: QPainter) -> None:
        middle = QRectF(self.rect()).center()
        for lag in (0, 0.5):
            part = (self.progress * 2 + lag) % 1
            radius = 18 + (_PULSE_REACH - 24) * (1 - part) ** 2
            for token, width in (("card", 7), ("attention", 4)):
                painter.setPen(QPen(self.theme.colour(token, min(1, part * 3) if self.composited else 1), width))
                painter.drawEllipse(middle, radius, radius)


class Pointers(Service):
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._cursor, self._rings = _Cursor(shell), _Rings(shell, "Lattices pulse")
        self._fading: asyncio.TimerHandle | None = None
        self._glide = QVariantAnimation(duration=_GLIDE_MS, easingCurve=QEasingCurve(QEasingCurve.Type.OutCubic))
        self._glide.valueChanged.connect(self._follow)
        self._pulse = QVariantAnimation(duration=_PULSE_MS, startValue=0.0, endValue=1.0)
        self._pulse.valueChanged.connect(self._beat)
        self._pulse.finished.connect(self._rings.hide)

    def aim(self, frame: Rect, agent: str, label: str, look: CursorAppearance) -> None:
        cursor, goal = self._cursor, self._shell.to_qt(frame).center()
        start = cursor.tip if cursor.isVisible() else goal
        self._glide.stop()
        cursor.dress(agent, " · ".join(filter(None, (agent, label))), look)
        self._glide.setKeyValues([(0.0, start), (1.0, goal)])
        cursor.present(cursor.point_at(start))
        if start != goal:
            self._glide.start()
        if self._fading:
            self._fading.cancel()
        self._fading = asyncio.get_running_loop().call_later(_LINGERS, cursor.hide)

    def put_away(self) -> None:
        self._cursor.hide()

    def pulse(self, x: int, y: int) -> None:
        middle = self._shell.point_to_qt(x, y)
        self._pulse.stop()
        self._rings.present(QRect(middle - QPoint(_PULSE_REACH, _PULSE_REACH), QSize(2, 2) * _PULSE_REACH))
        self._pulse.start()

    def _follow(self, tip: QPoint) -> None:
        self._cursor.place(self._cursor.point_at(tip))
        self._cursor.redraw()

    def _beat(self, progress: float) -> None:
        self._rings.progress = progress
        self._rings.reshape(anew=True)
        self._rings.redraw()
