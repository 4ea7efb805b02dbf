"""A pointer for recordings, since a desktop's pixels come without one."""

from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

_OUTLINE = [(0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12)]
_sprite = Image.new("RGBA", (13, 21))
ImageDraw.Draw(_sprite).polygon(_OUTLINE, fill="black", outline="white")
_ARROW = np.asarray(_sprite)


def draw(pixels: "Pixels", x: int, y: int) -> None:
    """Its tip is at a point inside the picture."""
    part = pixels[y : y + _ARROW.shape[0], x : x + _ARROW.shape[1]]
    arrow = _ARROW[: part.shape[0], : part.shape[1]]
    np.copyto(part, arrow, where=arrow[:, :, 3:] > 0)
