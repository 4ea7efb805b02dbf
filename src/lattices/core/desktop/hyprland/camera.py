"""Pixels from Hyprland, which can also draw a window by itself."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lattices.core.desktop.hyprland.motion import Motion
from lattices.core.desktop.port import Seat, WindowSystem, open_window_system
from lattices.core.desktop.scene import Scene, Window
from lattices.core.desktop.wayland.camera import ScreencopyCamera, pixels_of, resized
from lattices.core.desktop.wayland.client import Connection
from lattices.core.desktop.wayland.protocols import SHM
from lattices.core.desktop.wayland.screencopy import Frames
from lattices.core.desktop.wayland.wire import Interface

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

_EXPORTER = Interface("hyprland_toplevel_export_manager_v1", "capture:niu")
_FRAME = Interface(
    "hyprland_toplevel_export_frame_v1", "copy:oi destroy", "buffer:uuuu damage:uuuu flags:u ready:uuu failed"
)
_WITHOUT_CURSOR, _AT_ONCE = 0, 1


async def connect(seat: Seat) -> "HyprlandCamera":
    wayland = await Connection.open(seat)
    with wayland.closing_on_error():
        return HyprlandCamera(wayland, await open_window_system(seat))


class HyprlandCamera(ScreencopyCamera):
    def __init__(self, wayland: Connection, system: WindowSystem) -> None:
        super().__init__(wayland, system)
        self._exporter = wayland.bind(_EXPORTER, to="be captured")
        self._exported = Frames(wayland, wayland.bind(SHM))
        self._motion = Motion()
        system.watchers.append(self._motion.hear)

    async def astray(self, wids: Sequence[int]) -> bool:
        await self._system.scene()
        return self._motion.under_way(wids)

    async def grab_covered(self, scene: Scene, window: Window, cover: Window) -> "Pixels":
        frame = self._exporter.make("capture", _FRAME, _WITHOUT_CURSOR, window.wid & 0xFFFFFFFF)
        copied = await self._exported.fill(frame, lambda buffer: frame.send("copy", buffer, _AT_ONCE))
        inner = scene.contents[window.wid].moved(-window.frame.x, -window.frame.y)
        whole = np.zeros((window.frame.h, window.frame.w, 4), np.uint8)
        own = await asyncio.to_thread(resized, pixels_of(copied), inner.w, inner.h)
        whole[inner.y : inner.bottom, inner.x : inner.right] = own
        return whole
