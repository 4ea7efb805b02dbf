"""Screenshots of a window, a region or a display."""

import asyncio
import contextlib
import functools
import operator
import os
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from lattices.core.api import LatticesError, PathText, Picture, Service, job, verb
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.links import Links
from lattices.core.desktop.port import Camera, Seat, open_camera
from lattices.core.desktop.scene import Window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.windows.targets import Target
from lattices.core.host.files import write_atomically
from lattices.core.host.supervisor import Action
from lattices.core.link import home

Side = Annotated[int, msgspec.Meta(ge=16, le=16_384)]
MOST_KEPT = 1000


class Screenshot(Picture):
    """`frame` is the part of the desktop that the picture shows."""

    frame: Rect
    wid: int | None = None


class Cameras(Service):
    """In Action: a camera for each desktop, and the folder of pictures that no caller gave a path."""

    def __init__(self) -> None:
        self._links = Links(open_camera)
        self._kept = sorted(Path(home.folder("captures")).glob("[0-9]*.png"))

    async def of(self, seat: Seat) -> Camera:
        return await self._links.to(seat)

    def new_path(self) -> Path:
        while len(self._kept) >= MOST_KEPT:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self._kept.pop(0))
        self._kept.append(Path(home.folder("captures"), f"{datetime.now():%Y%m%d-%H%M%S-%f}.png"))
        return self._kept[-1]

    async def close(self) -> None:
        self._links.close()


@job
async def shoot(
    cameras: Cameras, seat: Seat, frame: Rect, wid: int | None, path: str | None, fit: int | None
) -> Screenshot:
    from lattices.core.desktop import png

    camera = await cameras.of(seat)
    async with camera.lock:
        pixels = await (camera.grab_window(wid, frame) if wid else camera.grab(frame))
        content, width, height = await asyncio.to_thread(png.encode_within, pixels, fit)
    file = Path(path) if path else cameras.new_path()
    write_atomically(file, content, durable=False)
    return Screenshot(str(file), width, height, frame, wid)


def showing(window: Window) -> Window:
    if not window.is_on_screen:
        message = f"{window} is minimised or on another space, so it has no pixels."
        raise LatticesError("window_not_visible", message, "Bring it here with windows.present.")
    return window


@verb("capture.screenshot", changes=True, backend="action", positional=("path",))
async def screenshot(
    desk: Desk,
    action: Action,
    window: Target,
    region: Rect | None = None,
    display: int | None = None,
    target: Literal["window", "region", "display", "desktop"] | None = None,
    path: PathText | None = None,
    max_side: Side | None = None,
) -> Screenshot:
    """Save a PNG of a window, a region or a display, for a person to look at. By default, the front window.

    A covered window shows its own content. With no window on the screen, the default is the whole desktop.

    region: In desktop pixels.
    display: From 0.
    target: Inferred from the other parameters; desktop means all displays.
    path: A .png file; by default a new one under the Lattices home.
    max_side: Scale down to fit this many pixels.

    $ lattices capture screenshot --display 0 desk.png
    $ lattices capture screenshot --app firefox
    $ lattices capture screenshot --region 0,0,800,600
    """
    given = {"window": window.named, "region": region is not None, "display": display is not None}
    kinds = {kind for kind, present in given.items() if present or kind == target} | ({target} & {"desktop"})
    if len(kinds) > 1 or (target == "region" and not region):
        raise LatticesError("invalid_params", "It is unclear what to capture.", "Give a window, a region or a display.")
    kind = kinds.pop() if kinds else "window" if desk.scene.front else "desktop"
    file = str(_png_path(desk.call.path(path))) if path else None
    if kind == "window":
        shown = showing(await window.window(desk))
        return await action.run(shoot, desk.seat, shown.frame, shown.wid, file, max_side)
    whole = functools.reduce(operator.or_, (each.frame for each in desk.scene.displays))
    frame = desk.display(display or 0).frame if kind == "display" else (region or whole) & whole
    if not frame.area:
        raise LatticesError("invalid_params", f"{region} shows nothing of the desktop.", f"The desktop is {whole}.")
    return await action.run(shoot, desk.seat, frame, None, file, max_side)


@verb("windows.preview", backend="action", positional=("wid|app",))
async def preview(desk: Desk, action: Action, target: Target, max_side: Side = 640) -> Screenshot:
    """Glance at a window as a small picture, even a covered one, to tell it from others.

    max_side: Its longest side in pixels.

    $ lattices windows preview firefox
    """
    window = showing(await target.window(desk))
    return await action.run(shoot, desk.seat, window.frame, window.wid, None, max_side)


def _png_path(path: Path) -> Path:
    # The suffix also keeps a slip or a misled agent from overwriting some other file with a picture.
    if {path.suffix.lower(), path.resolve().suffix.lower()} != {".png"}:
        raise LatticesError("invalid_params", f"{path} is not a .png file.", "Screenshots are PNG: name one so.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
