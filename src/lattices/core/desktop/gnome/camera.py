"""Pixels on GNOME."""

import asyncio
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PIL import Image

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.gnome.shell import Shell
from lattices.core.desktop.png import pixels_of
from lattices.core.desktop.port import Camera, Seat, window_closed

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

_ENCODING = 20


async def connect(seat: Seat) -> "GnomeCamera":
    return GnomeCamera(await Shell.connect(seat))


class GnomeCamera(Camera):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell

    @property
    def alive(self) -> bool:
        return self._shell.alive

    def close(self) -> None:
        self._shell.close()

    async def grab(self, area: Rect) -> "Pixels":
        png = await self._shell.ask("camera.area", x=area.x, y=area.y, w=area.w, h=area.h, patience=_ENCODING)
        return await asyncio.to_thread(_decode, png, area)

    async def grab_window(self, wid: int, frame: Rect) -> "Pixels":
        png = await self._shell.ask("camera.window", wid=wid, patience=_ENCODING)
        if not png:
            raise window_closed()
        return await asyncio.to_thread(_decode, png, frame)

    async def astray(self, wids: Sequence[int]) -> bool:
        return bool(await self._shell.ask("camera.astray", wids=wids))

    async def pointer(self) -> tuple[int, int]:
        x, y = await self._shell.ask("camera.pointer")
        return x, y


def _decode(png: bytes, frame: Rect) -> "Pixels":
    picture = Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB")
    return pixels_of(picture.resize((frame.w, frame.h), Image.Resampling.BOX))
