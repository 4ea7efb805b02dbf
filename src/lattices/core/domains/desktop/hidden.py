"""Opening and closing hidden desktops."""

import re

from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.desktop.hidden.registry import HiddenDesktop, HiddenDesktops
from lattices.core.domains.computer.floor import Floors
from lattices.core.domains.desktop.desks import Desks, chosen_desktop
from lattices.core.domains.history.receipts import Receipt, Receipts

_SMALLEST, _LARGEST = 200, 8192


class DesktopOpened(HiddenDesktop, kw_only=True):
    columns = ""

    already_open: bool
    receipt: Receipt | None = None

    def __str__(self) -> str:
        return (
            f"{self.name} is {'already ' if self.already_open else ''}open, {self.size}.\n"
            f"Give `--desktop {self.name}` to any verb, or set LATTICES_DESKTOP={self.name}."
        )


class DesktopList(Model):
    when_none = "No hidden desktops. `lattices desktop open` opens one."

    desktops: list[HiddenDesktop]


class DesktopClosed(Model):
    name: str
    receipt: Receipt

    def __str__(self) -> str:
        return f"Closed {self.name}."


@verb("desktop.open", changes=True, positional=("name",))
async def open_desktop(
    call: Call,
    hidden: HiddenDesktops,
    desks: Desks,
    receipts: Receipts,
    name: str | None = None,
    size: str = "1920x1080",
) -> DesktopOpened:
    """Get a hidden desktop, to run apps out of the person's sight or on a machine with no screen.

    Pass its name as `desktop` to other verbs. Apps are opened there; a running window cannot move there.

    name: Letters, digits, - and _. A desktop of that name that is already open is returned.
    size: Width x height in pixels.

    $ lattices desktop open work --size 1600x900
    """
    if name is not None and not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,39}", name):
        raise LatticesError("invalid_params", f"{name[:100]!r} is no desktop name.", "Use up to 40 of A-Z a-z 0-9 - _.")
    sides = re.fullmatch(r"([0-9]{1,5})[xX×]([0-9]{1,5})", size)
    if not sides or not all(_SMALLEST <= int(side) <= _LARGEST for side in sides.groups()):
        hint = f"Write it as 1920x1080, each side from {_SMALLEST} to {_LARGEST}."
        raise LatticesError("invalid_params", f"{size[:100]!r} is no desktop size.", hint)
    existing = hidden.find(name or "")
    desktop = existing or await hidden.open(name, f"{int(sides[1])}x{int(sides[2])}", call.agent, call.peer.pid)
    await desks.window_system(hidden.use(desktop))
    receipt = None if existing else await receipts.note(call, f"Opened desktop {desktop.name}", desktop=desktop.name)
    about = (desktop.name, desktop.size, desktop.env, desktop.opened_at, desktop.agent, desktop.reserved)
    return DesktopOpened(*about, already_open=bool(existing), receipt=receipt)


@verb("desktop.list")
async def list_desktops(hidden: HiddenDesktops) -> DesktopList:
    """See which hidden desktops are open, and whose they are.

    $ lattices desktop list
    """
    return DesktopList(hidden.all())


@verb("desktop.close", destructive=True, positional=("name",))
async def close(
    call: Call, hidden: HiddenDesktops, floors: Floors, receipts: Receipts, name: str | None = None
) -> DesktopClosed:
    """Close a hidden desktop, ending its apps and sessions. An agent can close only its own.

    name: The desktop; by default the one that you run on, or your only one.

    $ lattices desktop close work
    """
    desktop = hidden.get(
        chosen_desktop(call, name) or _only([each for each in hidden.all() if each.agent == call.agent])
    )
    floors.of(desktop.name).admit(call)
    if desktop.agent != call.agent:
        call.require_person(f"close {desktop.name}, which is not this agent's")
    elif desktop.reserved:  # its shell's settings and sockets are in the desktop's folder
        call.require_person(f"close {desktop.name}, which closes by itself after its agent has ended")
    await hidden.shut(desktop.name)
    return DesktopClosed(
        desktop.name, await receipts.note(call, f"Closed desktop {desktop.name}", desktop=desktop.name)
    )


def meant(call: Call, hidden: HiddenDesktops, name: str | None) -> HiddenDesktop:
    """The desktop named, or the only one that the caller could mean: the person may mean an agent's."""
    theirs = [each for each in hidden.all() if not call.agent or each.agent == call.agent]
    return hidden.get(chosen_desktop(call, name) or _only(theirs))


def _only(desktops: list[HiddenDesktop]) -> str:
    names = [each.name for each in desktops]
    if not names:
        raise LatticesError("desktop_not_found", "You have no hidden desktop open.", "desktop.list shows them all.")
    if len(names) > 1:
        raise LatticesError("ambiguous_target", "You have several hidden desktops open.", "Name one.", names)
    return names[0]
