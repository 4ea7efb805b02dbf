"""One frame of an output, through wlr-screencopy."""

import asyncio
import mmap
import os
from dataclasses import dataclass
from typing import NamedTuple

from lattices.core.api import LatticesError
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import PATIENCE
from lattices.core.desktop.wayland.client import Connection, Proxy, resolve
from lattices.core.desktop.wayland.outputs import Output
from lattices.core.desktop.wayland.protocols import buffer_in, memory_file
from lattices.core.desktop.wayland.wire import Interface

_MANAGER = Interface("zwlr_screencopy_manager_v1", "whole:nio region:nioiiii destroy")
_FRAME = Interface(
    "zwlr_screencopy_frame_v1", "copy:o destroy copy_with_damage:o", "buffer:uuuu flags:u ready:uuu failed damage:uuuu"
)
_Y_INVERTED = 1


class Shape(NamedTuple):
    layout: int
    width: int
    height: int
    stride: int


@dataclass
class Copied:
    """`memory` is used again for the next frame. `damage` is in the output's own pixels."""

    shape: Shape
    memory: mmap.mmap
    upside_down: bool = False
    damage: Rect | None = None


class Screencopy:
    """Damage is counted from the last frame of the same instance, whose first frame has it all over."""

    def __init__(self, connection: Connection, shm: Proxy) -> None:
        self._connection = connection
        self._shm = shm
        self._manager = connection.bind(_MANAGER, 2, to="be captured")
        self._held: tuple[Shape, mmap.mmap, Proxy] | None = None

    async def copy(self, output: Output, part: Rect | None, *, once_damaged: bool = False) -> Copied:
        """A part of an output, counted from its corner, or all of it."""
        if part:
            frame = self._manager.make("region", _FRAME, 0, output.proxy, part.x, part.y, part.w, part.h)
        else:
            frame = self._manager.make("whole", _FRAME, 0, output.proxy)
        done: asyncio.Future[Copied | None] = asyncio.get_running_loop().create_future()

        def fill(*shape: int) -> None:
            memory, buffer = self._buffer(Shape(*shape))
            copied = Copied(Shape(*shape), memory)
            frame.on["flags"] = lambda flags: setattr(copied, "upside_down", bool(flags & _Y_INVERTED))
            frame.on["damage"] = lambda *box: setattr(copied, "damage", (copied.damage or Rect(*box)) | Rect(*box))
            frame.on["ready"] = lambda *_: resolve(done, copied)
            frame.send("copy_with_damage" if once_damaged else "copy", buffer)
            self._connection.flush()

        frame.on = {"buffer": fill, "failed": lambda: resolve(done, None)}
        try:
            copied = await self._connection.wait(done, None if once_damaged else PATIENCE)
        finally:
            frame.destroy()
            self._connection.flush()
        if not copied:
            hint = "The display may be asleep or unplugged: wake it and call again."
            raise LatticesError("capture_failed", f"The compositor gave no picture of {output.frame}.", hint)
        return copied

    def close(self) -> None:
        if self._held:
            self._held[2].destroy()
        self._manager.destroy()
        self._connection.flush()

    def _buffer(self, shape: Shape) -> tuple[mmap.mmap, Proxy]:
        if not self._held or self._held[0] != shape:
            if self._held:
                self._held[2].destroy()
            descriptor = memory_file(shape.stride * shape.height)
            try:
                self._held = shape, mmap.mmap(descriptor, 0), buffer_in(self._shm, descriptor, *shape)
            finally:
                os.close(descriptor)
        return self._held[1:]
