"""Pictures for agents, in which the windows where the person supervises them are as if they were not there."""

import contextlib
from typing import TYPE_CHECKING

from lattices.core.api import LatticesError
from lattices.core.desktop import overlays
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.masks import blank
from lattices.core.desktop.port import Camera, Seat
from lattices.core.desktop.scene import BLINK, Window

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels


async def grab_area(
    camera: Camera, seat: Seat, area: Rect, denied: list[int], behind: list[Window] | None
) -> "Pixels | None":
    """As `Camera.grab_unless_astray`. For an agent, `behind` has the desktop's windows."""
    before = [] if behind is None else overlays.guarded(seat.name, area)
    apps = [each.wid for each in behind or () if each.wid in denied and each.app != BLINK]
    menus = await camera.popups(apps) if apps else []
    pixels = await camera.grab_unless_astray(area, denied)
    if behind is None or pixels is None:
        return pixels
    menus += await camera.popups(apps) if apps else []
    if veils := list({*before, *overlays.guarded(seat.name, area)}):
        pixels = await _unveiled(camera, pixels, area, veils, behind)
    return blank(pixels, area, [each for each in menus if (each & area).area])


async def _unveiled(camera: Camera, pixels: "Pixels", area: Rect, veils: list[Rect], windows: list[Window]) -> "Pixels":
    """A picture of an area with the windows' own pixels in place of each veil, or grey where there are none."""
    pixels = pixels.copy()
    for veil in veils:
        part = veil.moved(-area.x, -area.y)
        beside = [x for x in (part.x - 1, part.right) if 0 <= x < area.w]
        clear = [x for x in beside if not any(each.contains(x + area.x, veil.y) for each in veils)]
        pixels[part.y : part.bottom, part.x : part.right] = pixels[part.y, clear[0]].copy() if clear else 0x40
    for window in _under(veils, windows):
        parts = [part for veil in veils if (part := veil & window.frame).area]
        pixels = blank(pixels, area, parts)
        with contextlib.suppress(LatticesError):
            own = await camera.grab_window(window.wid, window.frame)
            for part in parts if own.shape[:2] == (window.frame.h, window.frame.w) else ():
                to, of = part.moved(-area.x, -area.y), part.moved(-window.frame.x, -window.frame.y)
                pixels[to.y : to.bottom, to.x : to.right] = own[of.y : of.bottom, of.x : of.right]
    return pixels


def _under(veils: list[Rect], windows: list[Window]) -> list[Window]:
    """Back to front, without those that one window hides altogether."""
    found: list[Window] = []
    for window in (each for each in windows if each.is_on_screen):
        if any((veil & window.frame).area for veil in veils):
            found.insert(0, window)
            veils = [veil for veil in veils if veil & window.frame != veil]
    return found
