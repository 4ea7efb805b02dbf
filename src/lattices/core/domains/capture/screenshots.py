"""Screenshots of a window, a region or a display."""

import asyncio
import contextlib
import os
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec

from lattices.core.api import LatticesError, PathText, Picture, Service, job, verb
from lattices.core.api.models import RARE
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.links import Links
from lattices.core.desktop.masks import blank
from lattices.core.desktop.port import Camera, Seat, open_camera
from lattices.core.desktop.scene import Window
from lattices.core.desktop.unveiling import grab_area
from lattices.core.domains.capture.subjects import Subject
from lattices.core.domains.capture.subjects import showing as showing
from lattices.core.domains.computer.privacy import Privacy
from lattices.core.domains.runs.store import Runs
from lattices.core.domains.windows.targets import Target
from lattices.core.host.files import output_path, write_atomically
from lattices.core.host.supervisor import Action
from lattices.core.link import home

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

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


def overview_showing() -> LatticesError:
    message = "An overview, a menu or an animation is on screen, and may show an app that is kept from agents."
    return LatticesError("app_denied", message, "Call again when it has ended, or picture one window.")


@job
async def shoot(
    cameras: Cameras,
    seat: Seat,
    frame: Rect,
    wid: int | None,
    path: str | None,
    fit: int | None,
    masks: list[Rect] | None = None,
    denied: list[int] | None = None,
    behind: list[Window] | None = None,
) -> Screenshot:
    """With `behind`, those windows are pictured in place of the ones where the person supervises agents."""
    from lattices.core.desktop import png

    camera = await cameras.of(seat)
    async with camera.lock:
        if wid:
            pixels: Pixels | None = await camera.grab_window(wid, frame)
        else:
            pixels = await grab_area(camera, seat, frame, denied or [], behind)
        if pixels is None:
            raise overview_showing()
        content, width, height = await asyncio.to_thread(png.encode_within, blank(pixels, frame, masks or []), fit)
    file = Path(path) if path else cameras.new_path()
    write_atomically(file, content, durable=False)
    return Screenshot(str(file), width, height, frame, wid)


@verb("capture.screenshot", changes=True, backend="action", positional=("path",))
async def screenshot(
    subject: Subject,
    action: Action,
    runs: Runs,
    path: PathText | None = None,
    max_side: Side | None = None,
    run_id: Annotated[str, RARE] | None = None,
) -> Screenshot:
    """Save a PNG of a window, a region or a display, for a person to look at. By default, the front window.

    A covered window shows its own content. With no window on the screen, the default is the whole desktop.

    path: A .png file; by default a new one under the Lattices home.
    max_side: Scale down to fit this many pixels.
    run_id: By default the run that you began.

    $ lattices capture screenshot --display 0 desk.png
    $ lattices capture screenshot --app firefox
    $ lattices capture screenshot --region 0,0,800,600
    """
    desk = subject.privacy.desk
    current = runs.current(desk.call)
    run = runs.get(run_id) if run_id else current.run if current and current.asked_for else None
    given = output_path(desk.call.path_to_write(path), ".png") if path else None
    file = given or (run.new_file("screenshot", ".png") if run else None)
    hidden = (
        ([], []) if subject.wid else (subject.privacy.masks(subject.frame), subject.privacy.denial.wids(desk.scene))
    )
    behind = desk.scene.windows if desk.call.outsider and not subject.wid else None
    place = desk.seat, subject.frame, subject.wid
    taken = await action.run(shoot, *place, str(file) if file else None, max_side, *hidden, behind)
    if run and file:
        run.adopt(file)
        runs.room.grew()
    elif desk.call.agent:  # for its card
        with contextlib.suppress(OSError):
            runs.run_of(desk.call).adopt(Path(taken.path))
    return taken


@verb("windows.preview", backend="action", positional=("wid|app",))
async def preview(privacy: Privacy, action: Action, target: Target, max_side: Side = 640) -> Screenshot:
    """Glance at a window as a small picture, even a covered one, to tell it from others.

    max_side: Its longest side in pixels.

    $ lattices windows preview firefox
    """
    window = await target.window(privacy.desk)
    await privacy.see(window)
    return await action.run(shoot, privacy.desk.seat, showing(window).frame, window.wid, None, max_side)
