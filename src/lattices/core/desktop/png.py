"""A fast PNG encoder for screens. Pillow's quickest setting takes six times as long."""

import struct
from typing import TYPE_CHECKING

import numpy as np
from isal import isal_zlib
from PIL import Image

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

_UP = 2  # each byte less the one above it, which turns a screen's flat areas into zeros
_BAND = 32  # rows at a time, so that the work stays in the processor's cache


def picture(pixels: "Pixels") -> Image.Image:
    height, width, _ = pixels.shape
    return Image.frombytes("RGB", (width, height), np.ascontiguousarray(pixels).data, "raw", "BGRX")


def pixels_of(image: Image.Image) -> "Pixels":
    return np.frombuffer(image.tobytes("raw", "BGRX"), np.uint8).reshape(image.height, image.width, 4)


def encode(pixels: "Pixels") -> bytes:
    height, width, _ = pixels.shape
    deflate = isal_zlib.compressobj(1)
    rows = np.zeros((_BAND, 1 + 3 * width), np.uint8)
    rows[:, 0] = _UP
    rgb = rows[:, 1:].reshape(_BAND, width, 3)
    above = np.zeros((_BAND + 1, width, 4), np.uint8)
    parts = []
    for top in range(0, height, _BAND):
        band = pixels[top : top + _BAND]
        count = len(band)
        above[1 : count + 1] = band
        change = band - above[:count]
        above[0] = band[-1]
        for channel in range(3):
            rgb[:count, :, channel] = change[:, :, 2 - channel]
        parts.append(deflate.compress(rows[:count].data))
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    data = b"".join(parts) + deflate.flush()
    return b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header) + _chunk(b"IDAT", data) + _chunk(b"IEND", b"")


def encode_within(pixels: "Pixels", longest_side: int | None) -> tuple[bytes, int, int]:
    """A PNG scaled down to fit, with its width and height."""
    if longest_side and max(pixels.shape[:2]) > longest_side:
        small = picture(pixels)
        small.thumbnail((longest_side, longest_side), Image.Resampling.BILINEAR)
        pixels = pixels_of(small)
    return encode(pixels), pixels.shape[1], pixels.shape[0]


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", isal_zlib.crc32(data, isal_zlib.crc32(kind)))
