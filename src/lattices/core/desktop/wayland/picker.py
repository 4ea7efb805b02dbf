"""Asking the person to click a window, on a clear sheet laid over each output."""

import asyncio
import contextlib
import os
from collections.abc import Callable

from lattices.core.desktop.port import Seat, WindowSystem
from lattices.core.desktop.wayland import protocols
from lattices.core.desktop.wayland.client import Connection, Proxy, resolve
from lattices.core.desktop.wayland.outputs import Output, Outputs

_OVERLAY, _EVERY_EDGE, _OVER_PANELS, _EXCLUSIVE = 3, 15, -1, 1
_WITH_ALPHA = 0
_ESCAPE = 1
_ARM = 11


async def window_clicked(seat: Seat, system: WindowSystem, on_ready: Callable[[], None]) -> int | None:
    """The window under the next left click. None after Escape or another button."""
    with contextlib.closing(await Connection.open(seat)) as wayland:
        picker = _Picker(wayland)
        for output in await Outputs(wayland).now():
            picker.cover(output)
        # The first brings the sheets' sizes, and the second sees them shown.
        await wayland.roundtrip()
        await wayland.roundtrip()
        on_ready()
        point = await wayland.wait(picker.answer, None)
    window = point and (await system.scene()).at(*point)
    return window.wid if window else None


class _Picker:
    def __init__(self, wayland: Connection) -> None:
        self.answer: asyncio.Future[tuple[int, int] | None] = asyncio.get_running_loop().create_future()
        self._wayland = wayland
        self._compositor, self._shm = wayland.bind(protocols.COMPOSITOR), wayland.bind(protocols.SHM)
        self._shell = wayland.bind(protocols.LAYER_SHELL, to="pick a window")
        self._covered: dict[int, Output] = {}
        self._corner = self._point = (0, 0)
        self._cursor = self._compositor.make("create_surface", protocols.SURFACE)
        self._seat = wayland.bind(protocols.SEAT)
        self._seat.on["capabilities"] = self._listen

    def cover(self, output: Output) -> None:
        surface = self._compositor.make("create_surface", protocols.SURFACE)
        layer = self._shell.make(
            "get_layer_surface", protocols.LAYER, surface, output.proxy, _OVERLAY, "lattices-picker"
        )

        def show(serial: int, width: int, height: int) -> None:
            layer.send("ack_configure", serial)
            self._paint(surface, width, height)

        layer.on = {"configure": show, "closed": lambda: resolve(self.answer, None)}
        layer.send("anchor", _EVERY_EDGE)
        layer.send("exclusive_zone", _OVER_PANELS)
        layer.send("keyboard", _EXCLUSIVE)
        surface.send("commit")
        self._covered[surface.id] = output

    def _paint(self, surface: Proxy, width: int, height: int, pixels: bytes = b"") -> None:
        descriptor = protocols.memory_file(4 * width * height, pixels)
        surface.send("attach", protocols.buffer_in(self._shm, descriptor, _WITH_ALPHA, width, height, 4 * width), 0, 0)
        os.close(descriptor)
        surface.send("damage", 0, 0, width, height)
        surface.send("commit")
        self._wayland.flush()

    def _listen(self, capabilities: int) -> None:
        def enter(serial: int, surface: int, x: float, y: float) -> None:
            self._corner = self._covered[surface].frame.x, self._covered[surface].frame.y
            self._moved(0, x, y)
            pointer.send("set_cursor", serial, self._cursor, _ARM, _ARM)
            self._paint(self._cursor, 2 * _ARM + 1, 2 * _ARM + 1, _crosshair())

        if capabilities & protocols.HAS_POINTER:
            pointer = self._seat.make("get_pointer", protocols.POINTER)
            pointer.on = {"enter": enter, "motion": self._moved, "button": self._clicked}
        if capabilities & protocols.HAS_KEYBOARD:
            self._seat.make("get_keyboard", protocols.KEYBOARD).on["key"] = self._typed
        self._wayland.flush()

    def _moved(self, _time: int, x: float, y: float) -> None:
        self._point = self._corner[0] + int(x), self._corner[1] + int(y)

    def _clicked(self, _serial: int, _time: int, button: int, pressed: int) -> None:
        if not pressed:
            resolve(self.answer, self._point if button == protocols.BUTTONS["left"] else None)

    def _typed(self, _serial: int, _time: int, key: int, _pressed: int) -> None:
        if key == _ESCAPE:
            resolve(self.answer, None)


def _crosshair() -> bytes:
    """Black, with a white rim."""
    by_distance, across = {0: b"\0\0\0\xff", 1: b"\xff" * 4}, range(-_ARM, _ARM + 1)
    return b"".join(by_distance.get(min(abs(x), abs(y)), bytes(4)) for y in across for x in across)
