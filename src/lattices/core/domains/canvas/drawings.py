"""Showing the person something for a moment."""

import secrets
import time
from typing import Annotated, Literal

import msgspec

from lattices.core.api import Call, LatticesError, Model, job, verb
from lattices.core.api.models import RARE
from lattices.core.api.services import Services
from lattices.core.desktop.geometry import Rect
from lattices.core.domains.canvas.blink import Blink, Canvas
from lattices.core.domains.desktop.desk import Desk

Kind = Literal["toast", "label", "highlight", "arrow", "pet"]
Placement = Literal["top", "bottom", "center", "cursor", "point"]
Style = Literal["info", "success", "warning", "danger", "playful"]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
Words = Annotated[str, msgspec.Meta(max_length=500)]
Pixel = Annotated[float, msgspec.Meta(ge=-32_000, le=32_000)]

MOST_EACH = 50
_LIFETIMES = {"toast": 2800, "label": 2800, "highlight": 2500, "arrow": 2500, "pet": 4200}
_TAIL = 90
_MOST_LINES = 12


class Owned(Model):
    id: str
    agent: str | None

    @property
    def owner(self) -> str:
        return self.agent or "person"

    def is_meant(self, id: str | None, owner: str | None, agent: str | None) -> bool:
        """Whether a call to clear means it. With neither id nor owner, an agent means its own."""
        return id in (None, self.id) and (owner or (None if id else agent)) in (None, self.owner)


class Sketch(Owned):
    kind: Kind
    text: str = ""
    detail: str = ""
    #: What a highlight surrounds; or, at its corner, where words go or an arrow starts.
    at: Rect | None = None
    tip: tuple[int, int] | None = None
    placement: Placement = "bottom"
    style: Style = "info"
    display: int | None = None
    ttl_ms: int = 0
    opacity: float = 1
    z_index: int = 0
    dismissible: bool = False
    #: A letter or digit for a toast's badge, in place of the style's glyph.
    sign: str = ""

    @property
    def words(self) -> str:
        return "\n".join(filter(None, (self.text, self.detail)))


class Drawn(Model):
    """`expiresAt` is in Unix seconds, and null for a drawing that stays until it is cleared."""

    id: str
    kind: Kind
    owner: str
    expires_at: float | None

    def __str__(self) -> str:
        return self.id


class Erased(Model):
    cleared: list[str]

    def __str__(self) -> str:
        return f"Cleared {', '.join(self.cleared)}." if self.cleared else "There was nothing to clear."


@job
async def put_up(services: Services, sketch: Sketch) -> Model:
    from lattices.core.blink.board import Board
    from lattices.core.blink.shell import Shell

    services.get(Board).draw(sketch)
    await services.get(Shell).painted()
    return Model()


@job
async def take_down(services: Services, id: str | None, owner: str | None, agent: str | None) -> Erased:
    from lattices.core.blink.actors import Troupe
    from lattices.core.blink.board import Board
    from lattices.core.blink.shell import Shell

    cleared = services.get(Board).clear(id, owner, agent) + services.get(Troupe).clear(id, owner, agent)
    await services.get(Shell).painted()
    return Erased(cleared)


def bounded(text: str) -> str:
    lines = text.replace("\0", "").strip().split("\n", _MOST_LINES - 1)
    return "\n".join(" ".join(line.split()) for line in lines)


def _needs(kind: str, what: str) -> LatticesError:
    return LatticesError("invalid_params", f"The {kind} needs {what}.", "`lattices canvas draw --help` has examples.")


def require_on_screen(desk: Desk, area: Rect) -> Rect:
    """The part of an area that is on the desktop."""
    shown = [each.frame for each in desk.scene.displays if (each.frame & area).area]
    if not shown:
        raise LatticesError("invalid_params", "That is on no display.", "spaces.list shows their frames.")
    return area & (shown[0] | shown[-1])


def _aim(desk: Desk, sketch: Sketch, box: list[int | None], to: list[int | None], wid: int | None) -> None:
    """Work out where a sketch goes. With a window, points count from its corner."""
    (x, y, w, h), (to_x, to_y), kind = box, to, sketch.kind
    origin = desk.window(wid).frame if wid is not None else Rect(0, 0, 0, 0)
    if (x is None) != (y is None) or (to_x is None) != (to_y is None):
        raise _needs(kind, "both x and y of a point")
    if x is not None and y is not None:
        sketch.at = Rect(origin.x + x, origin.y + y, w or 1, h or 1)
    elif wid is not None:
        sketch.at = origin
    if kind == "highlight" and not (sketch.at and (x is None or (w and h))):
        raise _needs(kind, "x, y, w and h, or a wid")
    if not sketch.at:
        if kind == "arrow" or sketch.placement == "point":
            raise _needs(kind, "x and y")
        return
    sketch.at, sketch.placement = require_on_screen(desk, sketch.at), "point"
    if kind == "arrow" and to_x is not None and to_y is not None:
        tip = require_on_screen(desk, Rect(origin.x + to_x, origin.y + to_y, 1, 1))
        sketch.tip = tip.x, tip.y
    elif kind == "arrow":
        sketch.tip = x, y = sketch.at.middle
        screen = next(each.frame for each in desk.scene.displays if (each.frame & sketch.at).area)
        back = [-_TAIL if at - edge > 2 * _TAIL else _TAIL for at, edge in ((x, screen.x), (y, screen.y))]
        sketch.at = Rect(x + back[0], y + back[1], 1, 1)


@verb("canvas.draw", changes=True, backend="blink", positional=("kind", "text"))
async def draw(
    desk: Desk,
    blink: Blink,
    kind: Kind,
    text: Words = "",
    detail: Annotated[Words, RARE] = "",
    id: Annotated[Name, RARE] | None = None,
    x: Pixel | None = None,
    y: Pixel | None = None,
    w: Annotated[float, msgspec.Meta(ge=1, le=32_000)] | None = None,
    h: Annotated[float, msgspec.Meta(ge=1, le=32_000)] | None = None,
    to_x: Annotated[Pixel, RARE] | None = None,
    to_y: Annotated[Pixel, RARE] | None = None,
    wid: int | None = None,
    placement: Annotated[Placement, RARE] = "bottom",
    style: Annotated[Style, RARE] = "info",
    display: Annotated[int, RARE] | None = None,
    ttl_ms: Annotated[int, msgspec.Meta(ge=0, le=86_400_000)] | None = None,
    opacity: Annotated[float, msgspec.Meta(ge=0, le=1), RARE] = 1,
    z_index: Annotated[int, msgspec.Meta(ge=-1000, le=1000), RARE] = 0,
    dismissible: Annotated[bool, RARE] = False,
) -> Drawn:
    """Show the person something for a moment. Clicks go through it. For what should stay, use canvas.pin.

    kind: An arrow points at x, y.
    text: Its words.
    detail: A second, quieter line.
    id: Drawing with the same id again replaces it.
    x: Desktop pixels.
    y: Likewise.
    w: Of a highlight.
    h: Likewise.
    to_x: Where an arrow ends. It then starts at x, y.
    to_y: Likewise.
    wid: A window to mark, or to count x, y from.
    placement: Where words without a point go.
    style: Its colour.
    display: For words without a point; by default every display.
    ttl_ms: 0: until canvas.clear.
    opacity: It needs a compositor.
    z_index: Higher ones are in front.
    dismissible: A click takes a toast or label away, and does not go through.

    $ lattices canvas draw toast "The tests pass" --style success
    $ lattices canvas draw highlight "This total is wrong" --x 400 --y 300 --w 220 --h 40
    $ lattices canvas draw arrow "Click here" --x 640 --y 400 --ttl-ms 6000
    """
    blink.require()
    lifetime = _LIFETIMES[kind] if ttl_ms is None else ttl_ms
    sketch = Sketch(id or f"{kind}-{secrets.token_hex(3)}", desk.call.agent, kind, bounded(text), bounded(detail))
    if not sketch.text and kind not in ("highlight", "arrow"):
        raise _needs(kind, "text")
    sketch.placement, sketch.style, sketch.ttl_ms, sketch.dismissible = placement, style, lifetime, dismissible
    sketch.opacity, sketch.z_index = opacity, z_index
    sketch.display = None if display is None else desk.display(display).display_index
    whole = [None if each is None else round(each) for each in (x, y, w, h, to_x, to_y)]
    _aim(desk, sketch, whole[:4], whole[4:], wid)
    await blink.at(desk.seat).run(put_up, sketch)
    return Drawn(sketch.id, kind, sketch.owner, round(time.time() + lifetime / 1000, 3) if lifetime else None)


@verb("canvas.clear", changes=True, backend="blink", positional=("id",), listing="rare")
async def clear(call: Call, canvas: Canvas, id: Name | None = None, owner: Name | None = None) -> Erased:
    """Take drawings and actors away: by default an agent's own, or for the person all of them.

    id: Just this one.
    owner: Those of one agent, or of `person`.

    $ lattices canvas clear
    """
    return await canvas.run(take_down, id, owner, call.agent) if canvas.screen.running else Erased([])
