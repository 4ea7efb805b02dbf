"""The lines of text in a picture. A patch is read once: met again, anywhere, it is known by its pixels."""

import hashlib
import itertools
import threading
from collections import OrderedDict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from lattices.core.desktop import png
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.ocr import tesseract
from lattices.core.desktop.ocr.patches import Grey, patches

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

_MOST_KNOWN = 5000
_MARGIN, _PADDING = 2, 10
_LINE_HEIGHT = 34
_SURE_ENOUGH = 25


class Line(NamedTuple):
    words: tuple[tuple[str, Rect], ...]

    @property
    def text(self) -> str:
        return " ".join(text for text, _ in self.words)

    @property
    def box(self) -> Rect:
        return self.words[0][1] | self.words[-1][1]

    def moved(self, dx: int, dy: int) -> "Line":
        return Line(tuple((text, box.moved(dx, dy)) for text, box in self.words))


def grey_of(pixels: "Pixels") -> Grey:
    """A copy, so it outlasts the camera's next grab."""
    return np.asarray(png.picture(pixels).convert("L"))


class Reader:
    def __init__(self, languages: str) -> None:
        self._engine = tesseract.Tesseract(languages)
        self._known: OrderedDict[bytes, list[Line]] = OrderedDict()
        self._turn = threading.Lock()

    def read(self, grey: Grey, unlike: Grey | None = None) -> list[Line]:
        """Every line, or only those where the picture differs from an earlier one."""
        whole = Rect(0, 0, grey.shape[1], grey.shape[0])
        lines: list[Line] = []
        for patch in patches(grey):
            area = patch.grown(_MARGIN - 1, _MARGIN, 1, 1) & whole
            part = np.s_[area.y : area.bottom, area.x : area.right]
            if unlike is None or unlike.shape != grey.shape or not np.array_equal(grey[part], unlike[part]):
                lines += [each.moved(area.x, area.y) for each in self._lines_in(grey[part])]
        return lines

    def _lines_in(self, patch: Grey) -> list[Line]:
        key = hashlib.blake2b(patch.tobytes(), digest_size=16, salt=str(patch.shape[1]).encode()).digest()
        with self._turn:
            if key not in self._known:
                self._known[key] = self._recognise(patch)
                if len(self._known) > _MOST_KNOWN:
                    self._known.popitem(last=False)
            self._known.move_to_end(key)
            return self._known[key]

    def _recognise(self, patch: Grey) -> list[Line]:
        height, width = patch.shape
        scale = max(2.0 if width * height < 400_000 else 1.0, min(3.0, _LINE_HEIGHT / height))
        picture = _black_on_white(patch).resize((round(width * scale), round(height * scale)), Image.Resampling.BICUBIC)
        picture = ImageOps.expand(picture, _PADDING, 255)
        layout = tesseract.BLOCK if height > 22 else tesseract.LINE
        seen = self._engine.read(picture, layout)
        if not seen and width < 2 * height:
            seen = self._engine.read(picture, tesseract.CHARACTER)
        lines = (_line(words, scale) for _, words in itertools.groupby(seen, lambda each: each.line))
        return [each for each in lines if each.words]


def _black_on_white(patch: Grey) -> Image.Image:
    """The commonest shade is the paper, and the ink is whatever differs from it."""
    paper = int(np.bincount(patch.ravel(), minlength=256).argmax())
    ink = np.abs(patch.astype(np.int16) - paper)
    return Image.fromarray((255 - ink * (255 / max(1, int(ink.max())))).astype(np.uint8))


def _line(seen: Iterable[tesseract.Seen], scale: float) -> Line:
    words = []
    for text, _, confidence, (x, y, w, h) in seen:
        if confidence >= _SURE_ENOUGH or len(text) > 3:
            words.append((text, Rect(*(round(side / scale) for side in (x - _PADDING, y - _PADDING, w, h)))))
    return Line(tuple(words))
