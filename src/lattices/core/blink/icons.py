"""Small pictures, drawn with lines so that they are sharp at any scale."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPaintEvent, QPixmap
from PySide6.QtWidgets import QPushButton

from lattices.core.blink.painting import Strokes, draw_strokes, painting, round_pen
from lattices.core.blink.theme import PAD, Theme

_STROKES: dict[str, Strokes] = {
    "close": [[(9, 9), (17, 17)], [(17, 9), (9, 17)]],
    "edit": [[(8, 18), (8.7, 14.8), (15.5, 8), (18, 10.5), (11.2, 17.3), (8, 18)]],
    "done": [[(8, 13.5), (11.5, 17), (18, 9.5)]],
}


class IconButton(QPushButton):
    def __init__(self, theme: Theme, icon: str, name: str, on_click: Callable[[], object]) -> None:
        super().__init__()
        self._theme = theme
        self.setProperty("kind", "quiet")
        self.setFixedSize(26, 26)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: on_click())
        self.become(icon, name)

    def become(self, icon: str, name: str) -> None:
        self._strokes = _STROKES[icon]
        self.setAccessibleName(name)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colour = self._theme.colour("ink" if self.underMouse() else "muted")
        with painting(self) as painter:
            painter.setPen(round_pen(colour, 1.4))
            draw_strokes(painter, self._strokes)


def logo() -> QIcon:
    """The web page's icon."""
    icon = QIcon()
    for size in (16, 22, 24, 32, 48, 64):
        picture = QPixmap(size, size)
        picture.fill(Qt.GlobalColor.transparent)
        with painting(picture) as painter:
            painter.scale(size / 32, size / 32)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(PAD["body"]))
            painter.drawRoundedRect(QRectF(0, 0, 32, 32), 7, 7)
            for number, colour in enumerate(("white", "idle", "idle") * 2 + ("white",) * 3):
                painter.setBrush(QColor(PAD[colour]))
                painter.drawRoundedRect(QRectF(5 + number % 3 * 8, 5 + number // 3 * 8, 6, 6), 1, 1)
        icon.addPixmap(picture)
    return icon
