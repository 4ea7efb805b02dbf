"""Pixels on KDE Plasma, through KWin's ScreenShot2."""

import asyncio
import json
import socket
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lattices.core.api import LatticesError
from lattices.core.desktop import backends, peer
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.kde import setup, windows
from lattices.core.desktop.links import Links
from lattices.core.desktop.port import Camera, Seat, frozen, unsupported, window_closed

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

_RENDERING = 15
#: QImage's numbers for the formats that have red in the first byte. The others that KWin uses have blue there.
_RED_FIRST = (16, 17, 18)


async def connect(seat: Seat) -> "KdeCamera":
    ours, theirs = socket.socketpair()
    with theirs:
        process = await setup.delegate(
            "capture_delegate", peer.address_of(seat), theirs.fileno(), fds=[theirs.fileno()]
        )
    return KdeCamera(seat, process, ours)


class KdeCamera(Camera):
    def __init__(self, seat: Seat, delegate: asyncio.subprocess.Process, pixels: socket.socket) -> None:
        super().__init__()
        assert delegate.stdin and delegate.stdout
        self._seat, self._pixels = seat, pixels
        self._requests, self._answers = delegate.stdin, delegate.stdout
        self._keys: dict[int, str] = {}
        self._systems = Links(windows.connect)
        pixels.setblocking(False)

    @property
    def alive(self) -> bool:
        return not self._requests.is_closing()

    def close(self) -> None:
        self._requests.close()
        self._pixels.close()
        self._systems.close()

    async def grab(self, area: Rect) -> "Pixels":
        return _fitted(await self._capture("CaptureArea", "iiuu", area.x, area.y, area.w, area.h), area)

    async def grab_window(self, wid: int, frame: Rect) -> "Pixels":
        if wid not in self._keys:
            system = await windows.connect(self._seat)
            self._keys = (await system.scene()).keys
            system.close()
        return _fitted(await self._capture("CaptureWindow", "s", self._keys.get(wid, "")), frame)

    async def astray(self, wids: Sequence[int]) -> bool:
        return await (await self._systems.to(self._seat)).displaces_windows()

    async def _capture(self, *request: object) -> "Pixels":
        async for _ in setup.tries("be pictured"):
            try:
                async with asyncio.timeout(_RENDERING):
                    return await self._ask(request)
            except peer.Refusal as refusal:
                if refusal.name != "NoAuthorized":
                    raise _explained(refusal) from None
            except BaseException as error:
                # Pixels may be on their way, and would be taken for the next picture's.
                self.close()
                if isinstance(error, TimeoutError):
                    raise frozen("KWin") from None
                raise
        raise AssertionError

    async def _ask(self, request: tuple[object, ...]) -> "Pixels":
        self._requests.write(json.dumps([self.filming, *request]).encode() + b"\n")
        if not (line := await self._answers.readline()):
            raise backends.gone()
        picture = json.loads(line)
        if "refused" in picture:
            raise peer.Refusal(picture["refused"])
        rows = np.empty((picture["height"], picture["stride"] // 4, 4), np.uint8)
        rest = rows.data.cast("B")
        while rest:
            if not (count := await asyncio.get_running_loop().sock_recv_into(self._pixels, rest)):
                raise backends.gone()
            rest = rest[count:]
        pixels = rows[:, : picture["width"]]
        return pixels.take([2, 1, 0, 3], axis=2) if picture["format"] in _RED_FIRST else pixels


def _explained(refusal: peer.Refusal) -> LatticesError:
    if refusal.name == "InvalidWindow":
        return window_closed()
    if refusal.name in ("UnknownObject", "UnknownMethod"):
        reason = "KWin's screenshot effect is not running, as happens without OpenGL"
        return unsupported("be pictured", reason, "Use a hidden desktop.")
    return backends.gone() if refusal.means_gone else refusal


def _fitted(pixels: "Pixels", frame: Rect) -> "Pixels":
    """The frame's part of a picture. KWin 5 adds the shadow and does not say where, but a window is more opaque."""
    if pixels.shape[:2] == (frame.h, frame.w):
        return pixels
    short = (0, max(0, frame.h - pixels.shape[0])), (0, max(0, frame.w - pixels.shape[1])), (0, 0)
    pixels = np.pad(pixels, short) if any(map(any, short)) else pixels
    top, left = (
        int(np.convolve(pixels[:, :, 3].sum(axis=axis, dtype=np.int64), np.ones(length, np.int64), "valid").argmax())
        for axis, length in ((1, frame.h), (0, frame.w))
    )
    return pixels[top : top + frame.h, left : left + frame.w]
