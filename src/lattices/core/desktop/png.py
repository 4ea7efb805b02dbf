"""A fast PNG encoder for screens. Pillow's quickest setting takes six times as long."""

import struct
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from isal import isal_zlib
from PIL import Image

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

_UP = 2  # each byte less the one above it, which turns a screen's flat areas into zeros
_BAND = 1 << 17  # pixels at a time, so that the work stays in the processor's cache
_ADLER_BASE = 65_521
#: Encodes the lower half of a large picture. numpy and isal let go of Python's lock as they work.
_beside = ThreadPoolExecutor(1, "png")


class _Piece(NamedTuple):
    """Some rows as deflate blocks that others may follow, with the checksum and size of what they hold."""

    blocks: bytes
    adler: int = 1
    size: int = 0

    def then(self, lower: "_Piece") -> "_Piece":
        (high, low), (next_high, next_low) = divmod(self.adler, 1 << 16), divmod(lower.adler, 1 << 16)
        high, low = high + next_high + lower.size * (low - 1), low + next_low - 1
        return _Piece(self.blocks + lower.blocks, high % _ADLER_BASE << 16 | low % _ADLER_BASE, self.size + lower.size)


def picture(pixels: "Pixels") -> Image.Image:
    height, width, _ = pixels.shape
    return Image.frombytes("RGB", (width, height), np.ascontiguousarray(pixels).data, "raw", "BGRX")


def pixels_of(image: Image.Image) -> "Pixels":
    return np.frombuffer(image.tobytes("raw", "BGRX"), np.uint8).reshape(image.height, image.width, 4)


def _rows(pixels: "Pixels", start: int, end: int) -> _Piece:
    width = pixels.shape[1]
    step, deflate, adler, blocks = max(1, _BAND // width), isal_zlib.compressobj(1, wbits=-15), 1, []
    rows, change = np.empty((step, 1 + 3 * width), np.uint8), np.empty((step, width, 4), np.uint8)
    rows[:, 0] = _UP
    rgb = rows[:, 1:].reshape(step, width, 3)
    for top in range(start, end, step):
        band = pixels[top : min(top + step, end)]
        count = len(band)
        change[0] = band[0] - pixels[top - 1] if top else band[0]
        np.subtract(band[1:], band[:-1], change[1:count])
        for channel in range(3):
            rgb[:count, :, channel] = change[:count, :, 2 - channel]
        adler = isal_zlib.adler32(rows[:count].data, adler)
        blocks.append(deflate.compress(rows[:count].data))
    return _Piece(b"".join([*blocks, deflate.flush(isal_zlib.Z_SYNC_FLUSH)]), adler, (end - start) * (1 + 3 * width))


def encode(pixels: "Pixels") -> bytes:
    height, width, _ = pixels.shape
    if height * width > 4 * _BAND:
        lower = _beside.submit(_rows, pixels, height // 2, height)
        whole = _rows(pixels, 0, height // 2).then(lower.result())
    else:
        whole = _rows(pixels, 0, height)
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    # A zlib stream: its header, the blocks, an empty last block and the checksum.
    data = b"".join([b"\x78\x01", whole.blocks, b"\x03\x00", struct.pack(">I", whole.adler)])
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
