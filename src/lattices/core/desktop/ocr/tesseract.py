"""Tesseract's C API. In this process it starts once, where the program would take 100 ms for every picture."""

import ctypes
import ctypes.util
import os
from typing import NamedTuple

from PIL import Image

from lattices.core.api import LatticesError
from lattices.core.host import packages

BLOCK, LINE, CHARACTER = 6, 7, 10
_LSTM_ONLY = 1
_SETTINGS = {b"debug_file": b"/dev/null", b"tessedit_do_invert": b"0", b"user_defined_dpi": b"300"}


class Seen(NamedTuple):
    text: str
    line: str
    confidence: float
    box: tuple[int, int, int, int]


class Tesseract:
    """Not for two threads at once."""

    def __init__(self, languages: str) -> None:
        os.environ["OMP_THREAD_LIMIT"] = "1"  # its threads spin, and make a line slower to read
        if not (library := ctypes.util.find_library("tesseract")):
            raise packages.missing("tesseract")
        self._c = c = ctypes.CDLL(library)
        c.TessBaseAPICreate.restype = c.TessBaseAPIGetTsvText.restype = ctypes.c_void_p
        self._api = ctypes.c_void_p(c.TessBaseAPICreate())
        if c.TessBaseAPIInit2(self._api, None, languages.encode(), _LSTM_ONLY):
            hint = "Install its data, such as tesseract-ocr-deu, or change the setting computer.ocrLanguages."
            raise LatticesError("missing_program", f"Tesseract cannot read the language {languages!r}.", hint)
        for name, value in _SETTINGS.items():
            c.TessBaseAPISetVariable(self._api, name, value)

    def read(self, grey: Image.Image, layout: int) -> list[Seen]:
        c = self._c
        c.TessBaseAPISetPageSegMode(self._api, layout)
        c.TessBaseAPISetImage(self._api, grey.tobytes(), grey.width, grey.height, 1, grey.width)
        if not (table := c.TessBaseAPIGetTsvText(self._api, 0)):
            return []
        rows = [row.split("\t") for row in ctypes.string_at(table).decode(errors="replace").split("\n")]
        c.TessDeleteText(ctypes.c_void_p(table))
        return [
            Seen(row[11], ".".join(row[2:5]), float(row[10]), (int(row[6]), int(row[7]), int(row[8]), int(row[9])))
            for row in rows
            if len(row) == 12 and row[11].strip()
        ]
