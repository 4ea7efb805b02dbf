"""Wayland's wire format.

A signature has a letter for each argument: `i`nt, `u`nsigned, `f`ixed, `s`tring, `a`rray, `o`bject, `n`ew object
and `h` for a file descriptor, which travels beside the bytes.
"""

import os
import struct
from collections import deque
from collections.abc import Sequence
from typing import Any

HEADER = struct.Struct("=II")
_UNSIGNED, _SIGNED = struct.Struct("=I"), struct.Struct("=i")


class Interface:
    """Messages are written `name:signature`, in the protocol's order, up to the last that is needed."""

    def __init__(self, name: str, requests: str = "", events: str = "") -> None:
        self.name = name
        self.requests = {request: (opcode, signature) for opcode, (request, signature) in enumerate(_parse(requests))}
        self.events = _parse(events)


def _parse(messages: str) -> list[tuple[str, str]]:
    return [(name, signature) for name, _, signature in (each.partition(":") for each in messages.split())]


def encode(sender: int, opcode: int, signature: str, arguments: Sequence[Any], descriptors: list[int]) -> bytes:
    """A message's bytes. Copies of its file descriptors are added to `descriptors`."""
    body = b""
    for kind, value in zip(signature, arguments, strict=True):
        if kind == "h":
            descriptors.append(os.dup(value))
        elif kind in "sa":
            data = value.encode() + b"\0" if kind == "s" else value
            body += _UNSIGNED.pack(len(data)) + data + bytes(-len(data) % 4)
        elif kind in "if":
            body += _SIGNED.pack(value if kind == "i" else round(value * 256))
        else:
            body += _UNSIGNED.pack(value if kind == "u" else value.id if value else 0)
    return HEADER.pack(sender, (HEADER.size + len(body)) << 16 | opcode) + body


def decode(signature: str, body: bytes, descriptors: deque[int]) -> list[Any]:
    """A message's arguments, with objects as their ids."""
    arguments: list[Any] = []
    at = 0
    for kind in signature:
        if kind == "h":
            arguments.append(descriptors.popleft())
            continue
        (value,) = (_SIGNED if kind in "if" else _UNSIGNED).unpack_from(body, at)
        at += 4
        if kind in "sa":
            data, at = body[at : at + value], at + value + -value % 4
            value = data[:-1].decode(errors="replace") if kind == "s" else data
        arguments.append(value / 256 if kind == "f" else value)
    return arguments
