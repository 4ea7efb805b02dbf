"""The host's side of a forwarded call: run it, and send along the files that it made."""

import asyncio
import os
import zlib
from collections.abc import Iterator
from typing import Annotated, Any
from weakref import WeakKeyDictionary

import msgspec

from lattices.core.api import Call, LatticesError, Model, Peer, Picture, Service, verb
from lattices.core.api.batches import Played
from lattices.core.api.router import Router
from lattices.core.browser.downloads import Download
from lattices.core.domains.browser.reading import PagePrinted
from lattices.core.domains.capture.reels import Recording
from lattices.core.domains.runs.report import Report
from lattices.core.link.frames import LONGEST_FRAME

#: The bytes of a file that one message carries.
PIECE = 1 << 20
# TCP meters a longer reply out over further round trips. ssh's own compression would slow pictures down.
_LONGEST_UNPACKED = 4096


class Piece(Model):
    """Part of a file. `size` is the whole file's, and is null while that is still being written."""

    path: str
    size: int | None = None
    data: bytes = b""


class Served(Model):
    """A result, and the start of each file that it names, so that a screenshot takes one round trip."""

    result: msgspec.Raw
    #: The result's class, which may be a subclass of the one that its verb declares.
    kind: str
    files: list[Piece] = []
    #: A long result, deflated, in place of `result`.
    packed: bytes = b""

    @classmethod
    def of(cls, result: object, files: list[Piece]) -> "Served":
        raw, kind = msgspec.json.encode(result), type(result).__name__
        if len(raw) <= _LONGEST_UNPACKED:
            return cls(msgspec.Raw(raw), kind, files)
        return cls(msgspec.Raw(b"null"), kind, files, zlib.compress(raw, 1))

    def unpacked(self) -> bytes:
        return zlib.decompressobj().decompress(self.packed, LONGEST_FRAME) if self.packed else bytes(self.result)


class Offers(Service):
    """The files that each connection's results have named. It can read no others."""

    def __init__(self) -> None:
        self.to: WeakKeyDictionary[Peer, set[str]] = WeakKeyDictionary()


def files_of(result: object) -> Iterator[tuple[str, bool]]:
    """The path of each file that a call made for its caller, and whether it is complete."""
    if isinstance(result, Picture | PagePrinted | Report | Download) and result.path:
        yield result.path, True
    elif isinstance(result, Recording):
        yield result.path, result.state in ("finished", "failed")
    inner = [each.result for each in result.steps] if isinstance(result, Played) else []
    inner += result.parts() if isinstance(result, Model) else []
    for each in filter(None, (*inner, getattr(result, "picture", None), *getattr(result, "downloads", ()))):
        yield from files_of(each)


def _piece(path: str, offset: int, length: int) -> Piece:
    with open(path, "rb") as file:
        return Piece(path, os.fstat(file.fileno()).st_size, os.pread(file.fileno(), length, offset))


@verb("hosts.serve", listing="internal")
async def serve(call: Call, router: Router, offers: Offers, method: str, params: dict[str, Any]) -> Served:
    """Run a call that another machine has forwarded."""
    result = await router.run(method, params, call)
    files, room = [], 2 * PIECE
    for path, complete in dict(files_of(result)).items():
        files.append(_piece(path, 0, min(room, PIECE)) if complete and os.path.isfile(path) else Piece(path))
        room -= len(files[-1].data)
        if len(files[-1].data) < (files[-1].size or 0):
            offers.to.setdefault(call.peer, set()).add(path)
    return Served.of(result, files)


@verb("hosts.read", listing="internal")
async def read(call: Call, offers: Offers, path: str, offset: Annotated[int, msgspec.Meta(ge=0, le=1 << 50)]) -> Piece:
    """Read on in a file that a result on this connection named."""
    if path not in offers.to.get(call.peer, ()):
        raise LatticesError("file_not_found", "No result on this connection named that file.", "Make the call again.")
    return await asyncio.to_thread(_piece, path, offset, PIECE)
