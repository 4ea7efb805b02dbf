"""Dragging, scrolling, and the agent's own cursor."""

import contextlib
from typing import Annotated, ClassVar

import msgspec

from lattices.core.api import Call, Event, Events, LatticesError, job, verb
from lattices.core.api.models import RARE
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.hands import Direction
from lattices.core.desktop.port import Seat
from lattices.core.domains.computer.observing import Located, resolved
from lattices.core.domains.computer.operator import Acted, Operator
from lattices.core.domains.computer.pressing import aimed
from lattices.core.domains.computer.settling import Outcome, drawn_anew, settling
from lattices.core.domains.computer.spots import Coordinate, Found, Label, Spot, Where, find
from lattices.core.domains.computer.views import Site, Views


class Aimed(Event):
    """An agent's own cursor moved to `frame`. The real pointer did not."""

    event: ClassVar[str] = "computer.aimed"

    frame: Rect
    wid: int
    label: str | None = None
    agent: str | None = None
    desktop: str | None = None


@job
async def do_drag(views: Views, site: Site, start: Spot, end: Spot, seconds: float) -> Outcome:
    async with views.open(site) as view:
        source, goal = await find(view, start), await find(view, end)
        hands, there = await aimed(view, goal, "drag with the pointer")
        hands, here = await aimed(view, source, "drag with the pointer")
        outcome = Outcome.on(view, source, "pointer")
        if source.node and goal.node and goal.node.name:
            outcome.replay |= {"toLabel": goal.node.name}
        else:
            left, top = site.window.frame.x, site.window.frame.y
            places = {"x": here[0] - left, "y": here[1] - top, "toX": there[0] - left, "toY": there[1] - top}
            outcome.replay = {"label": None, "relative": True, **places}
        async with settling(view, outcome):
            await hands.move(here)
            async with hands.holding([], "left"):
                await hands.glide(here, there, seconds)
        return outcome


@job
async def let_go(views: Views, seat: Seat) -> None:
    """Connecting releases whatever a predecessor held."""
    await views.hands.to(seat)


@verb("computer.drag", changes=True, backend="action")
async def drag(
    operator: Operator,
    where: Where,
    to_ref: Label | None = None,
    to_label: Label | None = None,
    to_x: Coordinate | None = None,
    to_y: Coordinate | None = None,
    duration_ms: Annotated[int, msgspec.Meta(ge=0, le=30_000), RARE] = 120,
) -> Acted:
    """Drag with the pointer from one element or point of a window to another.

    to_ref: The end.
    to_label: The end.
    to_x: The end.
    to_y: The end.
    duration_ms: How long the move takes.

    $ lattices computer drag --app mousepad --relative --x 4 --y 68 --to-x 200 --to-y 68
    """
    start = where.spot
    end = Spot(to_ref, to_label, None, to_x, to_y, start.relative).checked()
    if not (start.given and end.given):
        hint = "Give ref, label or x and y; and toRef, toLabel or toX and toY."
        raise LatticesError("invalid_params", "A drag needs a start and an end.", hint)
    run, seconds = operator.action.run, duration_ms / 1000
    try:
        return (await operator.act(start, {}, lambda site: run(do_drag, site, start, end, seconds)))[0]
    except LatticesError as error:
        if error.code == "helper_crashed":
            with contextlib.suppress(LatticesError):
                await run(let_go, operator.guard.desk.seat)
        raise


@job
async def do_scroll(views: Views, site: Site, spot: Spot, direction: Direction, amount: int) -> Outcome:
    async with views.open(site) as view:
        found = await find(view, spot) if spot.given else Found("point", box=site.window.frame)
        hands, point = await aimed(view, found, "scroll with the pointer")
        outcome = Outcome.on(view, found, "pointer") if spot.given else Outcome("point", "pointer")
        async with settling(view, outcome, modest=True):
            await hands.move(point)
            async with drawn_anew(view) if view.tree else contextlib.nullcontext():
                await hands.scroll(direction, amount)
            if view.tree:
                view.tree.scrolled()
        return outcome


@verb("computer.scroll", changes=True, backend="action", positional=("direction",))
async def scroll(
    operator: Operator,
    where: Where,
    direction: Direction = "down",
    amount: Annotated[int, msgspec.Meta(ge=1, le=500)] = 5,
) -> Acted:
    """Turn the wheel over an element, a point or the window's middle. A label is found without scrolling.

    direction: Which way.
    amount: Notches.

    $ lattices computer scroll down --app mousepad
    """
    params = {"direction": direction, "amount": amount}
    run = operator.action.run
    return (await operator.act(where.spot, params, lambda site: run(do_scroll, site, where.spot, direction, amount)))[0]


@verb("computer.aim", changes=True, backend="action", positional=("label",))
async def aim(call: Call, operator: Operator, where: Where, events: Events) -> Located:
    """Show the person what you mean with your own cursor. The real pointer stays put.

    $ lattices computer aim Save --app mousepad
    """
    async with operator.guard.acting():
        located = await resolved(operator, where.spot)
    if not located.frame:
        raise LatticesError("element_not_visible", "It has no place on the screen.", "Open what holds it.")
    desktop = operator.guard.desk.seat.name or None
    events.emit(Aimed(located.frame, located.wid, located.name, call.agent, desktop))
    return located
