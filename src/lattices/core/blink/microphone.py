"""The card at the foot of the screen that says that the microphone is open, and then what came of it."""

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QVBoxLayout

from lattices.core.api import Service
from lattices.core.blink.shell import Shell
from lattices.core.blink.surface import Surface
from lattices.core.blink.widgets import label
from lattices.core.domains.voice.listening.signs import Sign

_COLOURS = {"open": "red", "working": "muted", "done": "green", "question": "blue", "trouble": "amber"}
#: The straight strokes inside the disc, around its centre.
_STROKES = {
    "open": [(0, 6, 0, 9)],
    "working": [(-8, 0, -6, 0), (-1, 0, 1, 0), (6, 0, 8, 0)],
    "done": [(-6, 0, -2, 4), (-2, 4, 6, -4)],
    "question": [(0, 0, 0, 2), (0, 7, 0, 8)],
    "trouble": [(0, -7, 0, 1), (0, 6, 0, 7)],
}
_DISC, _GAP, _NARROWEST, _WIDEST, _LIFT = 18, 14, 260, 560, 48
_LONGEST_TEXT = 400


class _Card(Surface):
    level = 40

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Microphone", "drawing", guarded=True)
        self._tone = "open"
        self._title, self._body = label("", "strong", wrap=True), label("", "muted", wrap=True)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(2 * (_DISC + _GAP), _GAP, _GAP + 6, _GAP)
        self._column.setSpacing(2)
        self._column.addWidget(self._title)
        self._column.addWidget(self._body)

    def tell(self, sign: Sign) -> None:
        self._tone, self.edge = sign.tone, "red" if sign.tone == "open" else "line"
        self._title.setText(sign.title[:_LONGEST_TEXT])
        self._body.setText(sign.body[:_LONGEST_TEXT])
        self._body.setVisible(bool(sign.body))
        self.setWindowTitle("Microphone is open" if sign.tone == "open" else f"Voice: {self._title.text()}")
        self.setAccessibleName(f"{sign.title} {sign.body}")
        margins, area = self._column.contentsMargins(), self.shell.work_area()
        widest = max(each.fontMetrics().size(0, each.text()).width() for each in (self._title, self._body))
        width = max(_NARROWEST, min(widest + margins.left() + margins.right() + 4, _WIDEST, area.width()))
        height = max(self._column.heightForWidth(width), 2 * (_DISC + _GAP))
        self.present(QRect(area.center().x() - width // 2, area.bottom() - _LIFT - height, width, height))
        self.repaint()

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        card = self.contentsRect()
        painter.translate(card.left() + _GAP + _DISC, card.center().y() + 1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self.theme.colour(_COLOURS[self._tone]))
        painter.drawEllipse(QPointF(), _DISC, _DISC)
        painter.setPen(QPen(self.theme.colour("on-fill"), 2.2, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.setBrush(self.theme.colour("on-fill"))
        for stroke in _STROKES[self._tone]:
            painter.drawLine(*stroke)
        if self._tone == "question":
            painter.drawArc(QRectF(-4, -8, 8, 8), -90 * 16, 260 * 16)
        elif self._tone == "open":
            painter.drawRoundedRect(QRectF(-2, -9, 4, 10), 2, 2)
            painter.drawArc(QRectF(-7, -8, 14, 14), 180 * 16, 180 * 16)


class MicrophoneSign(Service):
    def __init__(self, shell: Shell) -> None:
        self._card = _Card(shell)
        self._expiry = QTimer(singleShot=True)
        self._expiry.timeout.connect(self._card.hide)

    def show(self, sign: Sign, seconds: int) -> None:
        self._card.tell(sign)
        self._expiry.start(1000 * seconds)
