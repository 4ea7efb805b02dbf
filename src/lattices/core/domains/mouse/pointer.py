"""Finding the person's pointer, and calling it over."""

from typing import ClassVar

from lattices.core.api import Event, Events, LatticesError, Model, job, verb
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.hands import Point
from lattices.core.desktop.port import Seat, unsupported
from lattices.core.desktop.scene import display_of
from lattices.core.domains.computer.leases import Guard
from lattices.core.domains.computer.views import Views
from lattices.core.domains.desktop.desk import Desk
from lattices.core.host.supervisor import Action


class Pulsed(Event):
    """The pointer is to be pointed out here, by whatever draws on the person's screen."""

    event: ClassVar[str] = "mouse.pulsed"

    x: int
    y: int
    desktop: str | None = None


class Pointer(Model):
    """`wid` is the window under it. `verified` says that the desktop itself told where it is."""

    x: int
    y: int
    display: int
    wid: int | None
    verified: bool

    def __str__(self) -> str:
        return f"The pointer is at {self.x},{self.y} on display {self.display}" + f", over window {self.wid}" * bool(
            self.wid
        )


@job
async def locate(views: Views, seat: Seat, move_to: Point | None) -> Point | None:
    if move_to:
        hands = await views.hands.to(seat)
        await hands.take_up()
        await hands.move(move_to)
    return await (await views.cameras.of(seat)).pointer()


def _pointed_out(desk: Desk, events: Events, point: Point, verified: bool, *, pulse: bool = True) -> Pointer:
    if pulse:
        events.emit(Pulsed(*point, desk.seat.name or None))
    under = desk.scene.at(*point)
    return Pointer(*point, display_of(Rect(*point, 1, 1), desk.scene.displays), under.wid if under else None, verified)


@verb("mouse.find", backend="action", listing="rare")
async def find(desk: Desk, action: Action, events: Events) -> Pointer:
    """Learn where the person's pointer is, when they have lost it. It stays there.

    $ lattices mouse
    """
    point = await action.run(locate, desk.seat, None)
    if not point:
        raise unsupported("tell where the pointer is", "Wayland keeps that to itself", "mouse.summon brings it over.")
    return _pointed_out(desk, events, point, True)


@verb("mouse.summon", changes=True, backend="action", positional=("x", "y"), listing="rare")
async def summon(
    guard: Guard, action: Action, events: Events, x: int | None = None, y: int | None = None, pulse: bool = True
) -> Pointer:
    """Move the person's pointer, by default to the middle of the front window's display. An agent needs attention.

    x: Where to, in desktop pixels.
    y: Where to.
    pulse: False moves it without pointing it out.

    $ lattices mouse summon
    """
    desk = guard.desk
    screen = desk.display(desk.scene.front.display if desk.scene.front else 0).frame
    goal = screen.x + screen.w // 2 if x is None else x, screen.y + screen.h // 2 if y is None else y
    if not any(each.frame.contains(*goal) for each in desk.scene.displays):
        raise LatticesError("invalid_params", "That point is on no display.", "spaces.list shows their frames.")
    async with guard.acting(attention=True):
        point = await action.run(locate, desk.seat, goal)
    return _pointed_out(desk, events, point or goal, point == goal, pulse=pulse)
