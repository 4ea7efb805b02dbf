"""The small picture before a row, drawn in lines so that it is sharp at any scale and needs no icon theme."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from lattices.core.blink.painting import accent_of, round_pen
from lattices.core.blink.theme import ACCENT, Theme, font
from lattices.core.domains.palette.entries import Entry
from lattices.core.domains.windows.placement import NAMES

_PROMPT = ("2,4 6,8 2,12", "8,12 14,12")
#: Each kind's colour, and its lines on a grid of 16.
_GLYPHS = {
    "request": ("amber", ("8,3 8,9", "8,12.6 8,13")),
    "agent": ("green", ("2,5 14,5 14,13 2,13 2,5", "8,5 8,2", "6,8.5 6,9.5", "10,8.5 10,9.5")),
    "layer": ("violet", ("8,2 14,5.5 8,9 2,5.5 8,2", "2,10 8,13.5 14,10")),
    "project": ("teal", ("2,3 6,3 8,5 14,5 14,13 2,13 2,3",)),
    "intent": ("blue", ("8,1.5 9.8,6.2 14.5,8 9.8,9.8 8,14.5 6.2,9.8 1.5,8 6.2,6.2 8,1.5",)),
    "choice": ("blue", ("2,8 13,8", "9,4 13,8 9,12")),
    "command": ("muted", ("9,2 4,9 8,9 7,14 12,7 8,7 9,2",)),
    "note": ("orange", ("3,2 13,2 13,14 3,14 3,2", "6,6 10,6", "6,10 10,10")),
    "tile": ("muted", ("1,2.5 15,2.5 15,13.5 1,13.5 1,2.5",)),
    "session": ("teal", _PROMPT),
    "task": ("green", ("8,3 8,13", "3,8 13,8")),
}


def colour_of_app(theme: Theme, name: str) -> QColor:
    """An app keeps its colour from the palette to the map."""
    return theme.colour(accent_of(name.casefold()))


def tinted(colour: QColor, alpha: float) -> QColor:
    return QColor.fromRgbF(colour.redF(), colour.greenF(), colour.blueF(), alpha)


def paint_glyph(painter: QPainter, theme: Theme, box: QRectF, entry: Entry) -> None:
    lettered = entry.kind in ("window", "app")
    name = ((entry.also if entry.kind == "window" else "") or entry.title).rpartition(".")[2] or "?"
    token, lines = _GLYPHS.get(entry.kind, ("muted", _PROMPT))
    colour = colour_of_app(theme, name) if lettered else theme.colour(token)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(tinted(colour, 0.18))
    painter.drawRoundedRect(box, 7, 7)
    ink = colour.darker(160) if not theme.dark and (lettered or token in ACCENT) else colour
    painter.setPen(round_pen(ink, 1.5))
    if lettered:
        painter.setFont(font(bold=True))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name[0].upper())
        return
    corner = box.center() - QPointF(8, 8)
    for line in lines:
        painter.drawPolyline([corner + QPointF(*map(float, point.split(","))) for point in line.split()])
    if entry.kind == "tile":
        left, top, right, bottom = NAMES[entry.params["placement"]]
        part = QRectF(1 + 14 * left, 2.5 + 11 * top, 14 * (right - left), 11 * (bottom - top))
        painter.fillRect(part.translated(corner), theme.colour("blue"))
