"""Decoding window properties. Any client can set them to anything, so every reader copes with the wrong shape."""

import struct
from typing import Any, NamedTuple

from xcffib import xproto


class Property(NamedTuple):
    type: int = 0
    data: bytes = b""

    @classmethod
    def of(cls, reply: Any) -> "Property":
        return cls(reply.type, reply.value.buf()) if reply else cls()

    def numbers(self, least: int = 0) -> tuple[int, ...]:
        """Its 32-bit values, padded with zeros."""
        found = struct.unpack_from(f"={len(self.data) // 4}I", self.data)
        return found + (0,) * (least - len(found))

    def number(self) -> int | None:
        return next(iter(self.numbers()), None)

    def text(self) -> str:
        try:
            return self.data.decode()
        except UnicodeDecodeError:
            # ICCCM says that STRING is Latin-1, though many programs put UTF-8 in it.
            return self.data.decode("latin-1" if self.type == xproto.Atom.STRING else "utf-8", "replace")


ABSENT = Property()
