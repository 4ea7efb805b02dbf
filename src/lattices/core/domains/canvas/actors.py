"""Actors: small figures that stay on the screen, stand for something, and can say a line."""

import asyncio
from typing import Annotated, Literal
from urllib.parse import unquote, urlsplit

import msgspec

from lattices.core.api import Call, LatticesError, Model, job, verb
from lattices.core.api.services import Services
from lattices.core.desktop.geometry import Rect
from lattices.core.domains.canvas.blink import Blink, Canvas
from lattices.core.domains.canvas.drawings import Name, Owned, Pixel, Words, bounded, require_on_screen
from lattices.core.domains.desktop.desk import Desk

Easing = Literal["linear", "easeInOut", "spring"]
Showing = Literal["show", "hide", "toggle", "status"]
Side = Annotated[int, msgspec.Meta(ge=80, le=1200)]
LONGEST_PANEL = 100_000


class Actor(Owned):
    """`x` and `y` are its middle."""

    x: int = 0
    y: int = 0
    asset: str | None = None
    state: str = "idle"
    name: str = ""
    message: str = ""
    scale: float = 1
    target_app: str = ""
    attached: bool = False

    def __str__(self) -> str:
        return f"{self.id} is {self.state} at {self.x},{self.y}."


class Actors(Model):
    visible: bool
    actors: list[Actor]

    def __str__(self) -> str:
        return "\n".join([f"Actors are {'shown' if self.visible else 'hidden'}.", *map(str, self.actors)])


@job
async def cast(services: Services, id: str, agent: str | None, changes: dict[str, object]) -> Actor:
    from lattices.core.blink.actors import Troupe

    return await services.get(Troupe).put(id, agent, changes)


@job
async def walk(services: Services, id: str, agent: str | None, to: Rect, milliseconds: int, easing: Easing) -> Actor:
    from lattices.core.blink.actors import Troupe

    return services.get(Troupe).find(id, agent).walk(to, milliseconds, easing)


@job
async def reveal(services: Services, action: Showing) -> Actors:
    from lattices.core.blink.actors import Troupe

    return services.get(Troupe).reveal(action)


@job
async def give_panel(services: Services, id: str, agent: str | None, html: str | None, size: tuple[int, int]) -> Actor:
    from lattices.core.blink.actors import Troupe

    return services.get(Troupe).find(id, agent).attach(html, size)


@verb("canvas.actors.put", changes=True, backend="blink", positional=("id", "message"), listing="rare")
async def put(
    desk: Desk,
    blink: Blink,
    id: Name = "actor",
    message: Words | None = None,
    name: Annotated[str, msgspec.Meta(max_length=40)] | None = None,
    state: Name | None = None,
    asset: Annotated[str, msgspec.Meta(max_length=4096)] | None = None,
    x: Pixel | None = None,
    y: Pixel | None = None,
    scale: Annotated[float, msgspec.Meta(ge=0.25, le=4)] | None = None,
    target_app: Annotated[str, msgspec.Meta(max_length=200)] | None = None,
) -> Actor:
    """Put a small figure on the screen that stands for a task, or change one. It stays until canvas.clear.

    What is not given stays as it was.

    id: Which one.
    message: What it says; empty for nothing.
    name: Shown under it.
    state: Its face: idle, working, waiting, done or failed. Any other word looks idle.
    asset: The path of a picture, or a colour: cyan, magenta, lime, orange, violet, teal, rose or sky.
    x: Its middle, in desktop pixels; by default near the bottom right.
    y: Likewise.
    scale: Its size.
    target_app: The app that a click on it brings forward.

    $ lattices canvas actors put ci "Building…" --name CI --state working
    """
    blink.require()
    if (x is None) != (y is None):
        raise LatticesError("invalid_params", "A point needs both x and y.", "Give both, or neither.")
    given: dict[str, object] = {"name": name, "state": state, "scale": scale, "target_app": target_app}
    given["message"] = message and bounded(message)
    given["asset"] = str(desk.call.path(asset)) if asset and ("/" in asset or "." in asset) else asset
    if x is not None and y is not None:
        at = require_on_screen(desk, Rect(round(x), round(y), 1, 1))
        given |= {"x": at.x, "y": at.y}
    changes = {field: value for field, value in given.items() if value is not None}
    return await blink.at(desk.seat).run(cast, id, desk.call.agent, changes)


@verb("canvas.actors.move", changes=True, backend="blink", positional=("id", "x", "y"), listing="rare")
async def move(
    desk: Desk,
    blink: Blink,
    id: Name,
    x: Pixel,
    y: Pixel,
    duration_ms: Annotated[int, msgspec.Meta(ge=0, le=60_000)] = 600,
    easing: Easing = "easeInOut",
) -> Actor:
    """Send an actor to a point. The call returns as it sets off.

    id: Which one.
    x: Where its middle goes, in desktop pixels.
    y: Likewise.
    duration_ms: How long it takes.
    easing: How it speeds up and slows down.

    $ lattices canvas actors move ci 900 500 --easing spring
    """
    blink.require()
    to = require_on_screen(desk, Rect(round(x), round(y), 1, 1))
    return await blink.at(desk.seat).run(walk, id, desk.call.agent, to, duration_ms, easing)


@verb("canvas.actors.show", changes=True, backend="blink", positional=("action",), listing="rare")
async def show(canvas: Canvas, action: Showing = "show") -> Actors:
    """Show or hide all actors, or list them.

    action: status changes nothing.

    $ lattices canvas actors show hide
    """
    return await canvas.run(reveal, action)


@verb("canvas.actors.attach", changes=True, backend="blink", positional=("id",), listing="rare")
async def attach(
    call: Call,
    canvas: Canvas,
    id: Name,
    hud_url: Annotated[str, msgspec.Meta(min_length=1, max_length=4096)] | None = None,
    hudHTML: Annotated[str, msgspec.Meta(max_length=LONGEST_PANEL)] | None = None,
    hud_width: Side = 320,
    hud_height: Side = 200,
    clear: bool = False,
) -> Actor:
    """Give an actor a panel that shows while the pointer is over it: text, lists and tables in HTML.

    The panel runs no script and loads nothing.

    id: Which one.
    hud_url: A local HTML file, as a path or a file: URL.
    hudHTML: The HTML itself.
    hud_width: The panel's.
    hud_height: The panel's.
    clear: Take the panel away.

    $ lattices canvas actors attach ci --hud-html "<b>3 of 7</b> jobs are done"
    """
    if [hud_url is not None, hudHTML is not None, clear].count(True) != 1:
        raise LatticesError("invalid_params", "It is unclear what to attach.", "Give hudHTML, hudUrl or clear.")
    html = await asyncio.to_thread(_read, call, hud_url) if hud_url else hudHTML
    return await canvas.run(give_panel, id, call.agent, html, (hud_width, hud_height))


def _read(call: Call, address: str) -> str:
    if "://" in address and not address.startswith("file://"):
        hint = "Give hudHTML or a local file, or show the page with browser.open."
        raise LatticesError("unsupported", "An actor's panel loads nothing from the network.", hint)
    path = call.path(unquote(urlsplit(address).path) if "://" in address else address)
    if not path.is_file() or path.stat().st_size > LONGEST_PANEL:
        message = f"{path} is not a file of at most {LONGEST_PANEL:,} bytes."
        raise LatticesError("invalid_params", message, "Name a small HTML file.")
    return path.read_text("utf-8-sig", errors="replace")
