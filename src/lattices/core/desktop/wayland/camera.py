"""Pixels from a compositor that has wlr-screencopy."""

import asyncio
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from lattices.core.desktop import overlays
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.masks import blank
from lattices.core.desktop.port import Camera, Seat, WindowSystem, open_window_system, unsupported, window_closed
from lattices.core.desktop.scene import Scene, Window
from lattices.core.desktop.wayland.client import Connection
from lattices.core.desktop.wayland.outputs import Output, Outputs
from lattices.core.desktop.wayland.protocols import SHM
from lattices.core.desktop.wayland.screencopy import Copied, Screencopy

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

_BLUE_FIRST = (0, 1)
# The other layouts, by their DRM codes: the bytes of a pixel, and the bit at which blue, green and red start.
_LAYOUTS = {
    (b"XB24", b"AB24"): (4, 16, 8, 0),
    (b"RG24",): (3, 0, 8, 16),
    (b"BG24",): (3, 16, 8, 0),
    (b"XR30", b"AR30"): (4, 2, 12, 22),
    (b"XB30", b"AB30"): (4, 22, 12, 2),
}


async def connect(seat: Seat) -> "ScreencopyCamera":
    wayland = await Connection.open(seat)
    with wayland.closing_on_error():
        return ScreencopyCamera(wayland, await open_window_system(seat), seat.name)


class ScreencopyCamera(Camera):
    def __init__(self, wayland: Connection, system: WindowSystem, desktop: str = "") -> None:
        super().__init__()
        self._desktop = desktop
        self._wayland = wayland
        self._system = system
        self._outputs = Outputs(wayland)
        self._shm = wayland.bind(SHM)
        self._frames: list[Screencopy] = []

    @property
    def alive(self) -> bool:
        return self._wayland.alive

    def close(self) -> None:
        self._wayland.close()
        self._system.close()

    async def grab(self, area: Rect) -> "Pixels":
        parts = [(each, each.frame & area) for each in await self._outputs.now() if (each.frame & area).area]
        self._frames += [Screencopy(self._wayland, self._shm) for _ in parts[len(self._frames) :]]
        pictures = await asyncio.gather(*(_part_of(*part, by) for part, by in zip(parts, self._frames, strict=False)))
        if len(parts) == 1 and parts[0][1] == area:
            return pictures[0]
        whole = np.zeros((area.h, area.w, 4), np.uint8)
        for (_, part), picture in zip(parts, pictures, strict=True):
            place = part.moved(-area.x, -area.y)
            whole[place.y : place.bottom, place.x : place.right] = picture
        return whole

    async def grab_window(self, wid: int, frame: Rect) -> "Pixels":
        scene = (await self._system.scene()).of_apps()
        window = scene.window(wid)
        if not window:
            raise window_closed(f"Window {wid}")
        for above in scene.windows[: scene.windows.index(window)]:
            # The app's own dialogs are let into the picture, as its menus are.
            own = (above.pid, above.app) == (window.pid, window.app) and above.frame & frame == above.frame != frame
            if above.is_on_screen and (above.outline & frame).area and not own:
                return await self.grab_covered(scene, window, above)
        # This is a part of the screen, so Blink's windows are in it.
        before = overlays.guarded(self._desktop, frame)
        return blank(await self.grab(frame), frame, before + overlays.guarded(self._desktop, frame))

    async def grab_covered(self, scene: Scene, window: Window, cover: Window) -> "Pixels":
        hint = "Move one of them with windows.place, or capture the region or the display."
        raise unsupported("capture a covered window", f"{cover} lies over {window}", hint)


async def _part_of(output: Output, part: Rect, frames: Screencopy) -> "Pixels":
    part = part.moved(-output.frame.x, -output.frame.y)
    if output.is_plain:
        return pixels_of(await frames.copy(output, part))
    # Compositors round a region of a scaled or turned output each in its own way, so it is cut out here.
    return await asyncio.to_thread(_logical, await frames.copy(output, None), output, part)


def _logical(copied: Copied, output: Output, part: Rect) -> "Pixels":
    pixels = np.rot90(pixels_of(copied), -(output.transform & 3))
    pixels = pixels[:, ::-1] if output.transform & 4 else pixels
    scale = pixels.shape[1] / output.frame.w
    left, top, right, bottom = (round(side * scale) for side in (part.x, part.y, part.right, part.bottom))
    return resized(pixels[top:bottom, left:right], part.w, part.h)


def resized(pixels: "Pixels", width: int, height: int) -> "Pixels":
    size = pixels.shape[1], pixels.shape[0]
    if size == (width, height):
        return pixels
    image = Image.frombuffer("RGBX", size, np.ascontiguousarray(pixels), "raw", "RGBX", 0, 1)
    halved = size == (2 * width, 2 * height)
    image = image.reduce(2) if halved else image.resize((width, height), Image.Resampling.BILINEAR)
    return np.frombuffer(image.tobytes(), np.uint8).reshape(height, width, 4)


def pixels_of(copied: Copied) -> "Pixels":
    layout, width, height, stride = copied.shape
    rows = np.frombuffer(copied.memory, np.uint8).reshape(height, stride)[:: -1 if copied.upside_down else 1]
    if layout in _BLUE_FIRST:
        return rows[:, : 4 * width].reshape(height, width, 4)
    code = layout.to_bytes(4, "little")
    size, *starts = next((each for codes, each in _LAYOUTS.items() if code in codes), (0,))
    if not size:
        raise unsupported("be captured", f"its pixels have the format {code!r}", "Use 8 or 10 bits a colour.")
    source, pixels = rows[:, : size * width].reshape(height, width, size), np.zeros((height, width, 4), np.uint8)
    for channel, start in enumerate(starts):
        byte, bit = divmod(start, 8)
        low = source[:, :, byte]
        pixels[:, :, channel] = low >> bit | source[:, :, byte + 1] << 8 - bit if bit else low
    return pixels
