"""What all of Blink's own drawing shares."""

import contextlib
import zlib
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPaintDevice, QPainter, QPen

from lattices.core.blink.theme import ACCENT

#: Lines, each through its points.
Strokes = Sequence[Sequence[tuple[float, float]]]


@contextlib.contextmanager
def painting(on: QPaintDevice) -> Iterator[QPainter]:
    """With smooth edges."""
    with QPainter(on) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        yield painter


def round_pen(colour: QColor, width: float) -> QPen:
    return QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def draw_strokes(painter: QPainter, strokes: Strokes) -> None:
    for stroke in strokes:
        painter.drawPolyline([QPointF(*point) for point in stroke])


def accent_of(name: str) -> str:
    """The token of the colour that an agent or an app always has."""
    return list(ACCENT)[zlib.crc32(name.encode()) % len(ACCENT)]
