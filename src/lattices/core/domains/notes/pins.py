"""Keeping notes on the screen."""

from dataclasses import dataclass
from typing import Annotated, Any, Self, get_args

import msgspec
from msgspec.structs import replace

from lattices.core.api import Call, Derived, LatticesError, Model, verb
from lattices.core.api.models import RARE
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.overlays import process_name
from lattices.core.domains.canvas.blink import Blink, Canvas
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks, chosen_desktop
from lattices.core.domains.notes import index
from lattices.core.domains.notes import verbs as notes
from lattices.core.domains.notes.library import Library
from lattices.core.domains.notes.pinboard import MOST_PINS, Pin, Pinboard, Spot, bring_forward
from lattices.core.domains.windows.placement import FARTHEST
from lattices.core.link import home, pidlock

Position = Annotated[Annotated[int, msgspec.Meta(ge=-FARTHEST, le=FARTHEST)] | None, RARE]
Length = Annotated[Annotated[int, msgspec.Meta(ge=80, le=FARTHEST)] | None, RARE]


class Pinned(Model):
    """`frame` is null while Blink is not running. `by` names the agent that pinned it."""

    columns = "id title frame by"

    id: str
    title: str
    path: str
    frame: Rect | None
    by: str | None = None


class PinList(Model):
    when_none = "Nothing is pinned. Pin a note with: lattices canvas pin ID"

    pins: list[Pinned]


class Unpinned(Model):
    """The notes whose pins were closed."""

    unpinned: list[str]


class CanvasStatus(Model):
    """`pid` is that of this desktop's Blink, and null while it is not running."""

    installed: bool
    pid: int | None
    pins: int
    notes: int
    folder: str


@dataclass
class Where(Derived):
    """The fields of a `Pin` that a call sets."""

    desk: Desk
    fields: dict[str, Any]

    @classmethod
    async def provide(
        cls,
        desk: Desk,
        at: Spot | None = None,
        slot: Annotated[Annotated[int, msgspec.Meta(ge=1, le=9)] | None, RARE] = None,
        display: Annotated[int | None, RARE] = None,
        x: Position = None,
        y: Position = None,
        width: Length = None,
        height: Length = None,
    ) -> Self:
        """Where a pin goes.

        at: Pins stack there.
        slot: The same as a number from 1 to 9, row by row.
        display: The display of `at`; by default the front window's.
        x: Its left edge on the desktop, instead of `at`.
        y: Its top edge.
        width: In pixels.
        height: In pixels. Without one, the pin grows with its note.
        """
        spot = get_args(Spot)[slot - 1] if slot else at
        if (x is None) != (y is None) or (x is not None and (spot or display is not None)) or (slot and at):
            raise LatticesError("invalid_params", "A pin has one place.", "Give at, or slot, or both x and y.")
        given = {"at": spot, "x": x, "y": y, "w": width, "h": height}
        given["display"] = None if display is None else desk.display(display).display_index
        unplaced = {"x": None, "y": None} if spot or display is not None else {}
        return cls(desk, unplaced | {name: value for name, value in given.items() if value is not None})

    def new(self, note: str) -> Pin:
        front = self.desk.scene.front
        return Pin(id=note, desktop=self.desk.seat.name, display=front.display if front else 0, by=self.desk.call.agent)


def _check_room(board: Pinboard, canvas: Canvas) -> None:
    if len(board.on(canvas.screen.seat.name)) >= MOST_PINS:
        raise LatticesError("too_many_pins", f"A desktop holds {MOST_PINS} pins.", "Close some with canvas.unpin.")


async def _desktop(call: Call, desks: Desks, desktop: str | None) -> str:
    """Pins are listed and closed also where there is no display."""
    try:
        return (await desks.seat(call, desktop)).name
    except LatticesError:
        if chosen_desktop(call, desktop):
            raise
        return ""


@verb("canvas.pin", changes=True, backend="blink", positional=("id",))
async def pin(
    canvas: Canvas,
    where: Where,
    library: Library,
    board: Pinboard,
    id: str | None = None,
    title: notes.Title | None = None,
    body: str | None = None,
) -> Pinned:
    """Keep a Markdown note on the person's screen, updated live.

    id: An existing note.
    title: Of a new note.
    body: Of a new note.

    $ lattices canvas pin release-plan --at top-right
    $ lattices canvas pin --title Build --body "All **212** tests pass."
    """
    if (id is None) == (title is None and body is None):
        hint = "Give the id of a note, or a title and body for a new one. canvas.notes.write changes a note."
        raise LatticesError("invalid_params", "canvas.pin takes either a note's id or a new note.", hint)
    await canvas.screen.connect()  # so that no note is made for a pin that cannot be shown
    if id is None or not board.get(canvas.screen.seat.name, id):
        _check_room(board, canvas)
    note = await (notes.create(library, title or "", body or "") if id is None else notes.get(library, id))
    old = board.get(canvas.screen.seat.name, note.id)
    await board.put(placed := replace(old or where.new(note.id), **where.fields))
    return Pinned(note.id, note.title, note.path, (await board.show(canvas.screen)).get(note.id), placed.by)


@verb("canvas.move", changes=True, backend="blink", positional=("id", "at"), listing="rare")
async def move(canvas: Canvas, where: Where, library: Library, board: Pinboard, id: str) -> Pinned:
    """Move or resize a pin.

    id: Its note.

    $ lattices canvas move release-plan bottom-left
    $ lattices canvas move release-plan --x 40 --y 60 --width 420
    """
    if not board.get(canvas.screen.seat.name, id):
        raise LatticesError("pin_not_found", f"The note {id[:100]!r} is not pinned.", "canvas.pin pins it.")
    return await pin(canvas, where, library, board, id)


@verb("canvas.focus", changes=True, backend="blink", positional=("id",), listing="rare")
async def focus(canvas: Canvas, desk: Desk, library: Library, board: Pinboard, id: str, edit: bool = False) -> Pinned:
    """Bring a note's pin to the front, pinning it if need be. It gets the keyboard only when the person asks.

    id: The note.
    edit: Open it for typing.

    $ lattices canvas focus release-plan --edit
    """
    keyboard = bool(desk.seat.name or not desk.call.agent)
    if edit and not keyboard:
        desk.call.require_person("open a pin for typing")
    pinned = await pin(canvas, Where(desk, {}), library, board, id)
    await canvas.run(bring_forward, id, keyboard, edit)
    return pinned


@verb("canvas.unpin", changes=True, backend="blink", positional=("id",))
async def unpin(
    call: Call,
    desks: Desks,
    library: Library,
    board: Pinboard,
    id: str | None = None,
    all: Annotated[bool, RARE] = False,
    desktop: Annotated[str | None, RARE] = None,
) -> Unpinned:
    """Close a pin. Its note is kept.

    id: The note.
    all: Every pin; for an agent, every one of its own.
    desktop: A hidden desktop's name.

    $ lattices canvas unpin release-plan
    """
    if (id is None) != all:
        raise LatticesError("invalid_params", "canvas.unpin takes either a note's id or all.", "Give one of them.")
    name = await _desktop(call, desks, desktop)
    meant = [each for each in board.on(name) if each.id == id or (all and call.agent in (None, each.by))]
    if meant:
        await board.remove(meant)
        await board.show_if_running(name)
    elif id is not None:
        await notes.get(library, id)
    return Unpinned([each.id for each in meant])


@verb("canvas.list", backend="blink", listing="rare")
async def list_pins(call: Call, desks: Desks, library: Library, board: Pinboard, desktop: str | None = None) -> PinList:
    """See what is pinned, and where. canvas.notes.list has every note.

    desktop: A hidden desktop's name.

    $ lattices canvas list
    """
    name = await _desktop(call, desks, desktop)
    frames = await board.show_if_running(name) if board.on(name) else {}

    async def described(pin: Pin) -> Pinned:
        content = await board.content(pin)
        return Pinned(pin.id, content.title if content else pin.id, library.file(pin.id), frames.get(pin.id), pin.by)

    found = [await described(each) for each in board.on(name)]
    return PinList([each for each in found if board.get(name, each.id)])


@verb("canvas.status", listing="rare")
async def status(
    call: Call, desks: Desks, library: Library, board: Pinboard, desktop: str | None = None
) -> CanvasStatus:
    """See whether Blink is installed and running, and how many pins and notes there are.

    desktop: A hidden desktop's name.

    $ lattices canvas status
    """
    name = await _desktop(call, desks, desktop)
    count = sum((await library.look_up(index.counts)).values()) if library.path.exists() else 0
    pid = pidlock.holder(home.path("run", f"{process_name(name)}.lock"))
    return CanvasStatus(Blink.installed(), pid, len(board.on(name)), count, str(library.path))
