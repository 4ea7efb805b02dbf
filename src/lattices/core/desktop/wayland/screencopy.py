"""One frame of an output, through wlr-screencopy."""

import asyncio
import mmap
import os
from collections.abc import Callable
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


class Frames:
    """Memory for the compositor to copy frames into, one after another."""

    def __init__(self, connection: Connection, shm: Proxy) -> None:
        self._connection = connection
        self._shm = shm
        self._held: tuple[Shape, mmap.mmap, Proxy] | None = None

    async def fill(self, frame: Proxy, copy: Callable[[Proxy], None], timeout: float | None = PATIENCE) -> Copied:
        """Once a frame has told its shape, `copy` asks for it to be put in a buffer."""
        done: asyncio.Future[Copied | None] = asyncio.get_running_loop().create_future()

        def supply(*shape: int) -> None:
            memory, buffer = self._buffer(Shape(*shape))
            copied = Copied(Shape(*shape), memory)
            frame.on["flags"] = lambda flags: setattr(copied, "upside_down", bool(flags & _Y_INVERTED))
            frame.on["damage"] = lambda *box: setattr(copied, "damage", (copied.damage or Rect(*box)) | Rect(*box))
            frame.on["ready"] = lambda *_: resolve(done, copied)
            copy(buffer)
            self._connection.flush()

        frame.on = {"buffer": supply, "failed": lambda: resolve(done, None)}
        try:
            copied = await self._connection.wait(done, timeout)
        finally:
            frame.destroy()
            self._connection.flush()
        if not copied:
            hint = "The display may be asleep or unplugged: wake it and call again."
            raise LatticesError("capture_failed", "The compositor gave no picture.", hint)
        return copied

    def release(self) -> None:
        if self._held:
            self._held[2].destroy()
        self._held = None

    def _buffer(self, shape: Shape) -> tuple[mmap.mmap, Proxy]:
        if not self._held or self._held[0] != shape:
            self.release()
            descriptor = memory_file(shape.stride * shape.height)
            try:
                self._held = shape, mmap.mmap(descriptor, 0), buffer_in(self._shm, descriptor, *shape)
            finally:
                os.close(descriptor)
        return self._held[1:]


class Screencopy(Frames):
    """Damage is counted from the last frame of the same instance, whose first frame has it all over."""

    def __init__(self, connection: Connection, shm: Proxy) -> None:
        super().__init__(connection, shm)
        self._manager = connection.bind(_MANAGER, 2, to="be captured")

    async def copy(self, output: Output, part: Rect | None, *, once_damaged: bool = False) -> Copied:
        """A part of an output, counted from its corner, or all of it."""
        if part:
            frame = self._manager.make("region", _FRAME, 0, output.proxy, part.x, part.y, part.w, part.h)
        else:
            frame = self._manager.make("whole", _FRAME, 0, output.proxy)
        request, timeout = ("copy_with_damage", None) if once_damaged else ("copy", PATIENCE)
        return await self.fill(frame, lambda buffer: frame.send(request, buffer), timeout)

    def close(self) -> None:
        self.release()
        self._manager.destroy()
        self._connection.flush()
