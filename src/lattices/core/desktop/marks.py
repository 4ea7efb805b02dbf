"""Refs drawn on a picture, so that a model can tell which line of an outline is which control."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PIL import ImageDraw, ImageFont

from lattices.core.desktop import png
from lattices.core.desktop.geometry import Rect

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

_COLOUR = "#c2185b"
_TAG_HEIGHT = 12


def drawn_on(pixels: "Pixels", boxes: Mapping[str, Rect]) -> "Pixels":
    picture = png.picture(pixels)
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(11)
    whole = Rect(0, 0, picture.width, picture.height)
    shown = {ref: part for ref, box in boxes.items() if (part := box & whole).area}
    for box in shown.values():
        draw.rectangle((box.x, box.y, box.right - 1, box.bottom - 1), outline=_COLOUR)
    for ref, box in shown.items():
        # On a small control, the tag goes above rather than hide what it says.
        top = box.y if box.h >= 3 * _TAG_HEIGHT else max(0, box.y - _TAG_HEIGHT + 3)
        draw.rectangle((box.x, top, box.x + font.getlength(ref) + 3, top + _TAG_HEIGHT - 1), fill=_COLOUR)
        draw.text((box.x + 2, top - 1), ref, "white", font)
    return png.pixels_of(picture)
