"""The pictures in a pin: image files on this machine, and the marks of its lists."""

import base64
import contextlib
import functools
import os
import stat
from urllib.parse import unquote, urlsplit

from PySide6.QtCore import QBuffer, QByteArray, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QPen

from lattices.core.blink.painting import painting, round_pen
from lattices.core.blink.pins.markup import INDENT
from lattices.core.blink.theme import Theme, font
from lattices.core.link import home

_LARGEST_FILE, _MOST_PIXELS = 20 << 20, 40_000_000
#: Not SVG, which can refer to other files.
_FORMATS = (b"png", b"jpeg", b"gif", b"webp", b"bmp")


def load(address: str, width: int, scale: float) -> QImage | None:
    """No wider than `width`. None for an address that is not on this machine, or that holds no picture."""
    with contextlib.suppress(OSError, ValueError):
        parts = urlsplit(address)
        if parts.scheme == "data":
            return _decoded(base64.b64decode(unquote(parts.path.partition(",")[2])), width, scale)
        if parts.scheme in ("", "file") and not parts.netloc:
            path = os.path.join(home.path("notes"), os.path.expanduser(unquote(parts.path)))
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode) and 0 < status.st_size <= _LARGEST_FILE:
                return _read(path, status.st_mtime_ns, width, scale)
    return None


@functools.lru_cache(32)
def _read(path: str, modified: int, width: int, scale: float) -> QImage | None:
    with open(path, "rb") as file:
        return _decoded(file.read(_LARGEST_FILE), width, scale)


def _decoded(content: bytes, width: int, scale: float) -> QImage | None:
    buffer = QBuffer()
    buffer.setData(QByteArray(content))
    buffer.open(QBuffer.OpenModeFlag.ReadOnly)
    for kind in _FORMATS:
        reader = QImageReader(buffer, kind)
        reader.setAutoDetectImageFormat(False)
        reader.setAutoTransform(True)
        if reader.canRead() and (size := reader.size()).width() * size.height() <= _MOST_PIXELS:
            if (image := reader.read()).isNull():
                return None
            image = image.scaledToWidth(
                round(min(width, image.width()) * scale), Qt.TransformationMode.SmoothTransformation
            )
            image.setDevicePixelRatio(scale)
            return image
        buffer.seek(0)
    return None


def mark(name: str, theme: Theme, scale: float) -> QImage:
    """A task's box, a bullet, or an item's number."""
    image = QImage(QSize(INDENT, 18) * scale, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(Qt.GlobalColor.transparent)
    with painting(image) as painter:
        painter.setPen(QPen(theme.colour("muted"), 1.2))
        if name == "open":
            painter.drawRoundedRect(QRectF(1.5, 1.5, 13, 13), 4, 4)
        elif name == "done":
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("green"))
            painter.drawRoundedRect(QRectF(1, 1, 14, 14), 4.5, 4.5)
            painter.setPen(round_pen(theme.colour("on-fill"), 1.7))
            painter.drawPolyline([QPointF(4.6, 8.2), QPointF(7, 10.6), QPointF(11.4, 5.6)])
        elif name == "bullet":
            painter.setBrush(theme.colour("muted"))
            painter.drawEllipse(QPointF(8, 8), 1.6, 1.6)
        else:
            painter.setFont(font("small"))
            painter.drawText(QRectF(0, 0, INDENT - 2, 16), Qt.AlignmentFlag.AlignCenter, name + "." * (len(name) < 3))
    return image
