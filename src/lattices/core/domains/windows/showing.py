"""Swapping, hiding and pointing out windows."""

from typing import ClassVar

from lattices.core.api import Event, Events, LatticesError, Model, verb
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Pose
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.history.receipts import Receipt
from lattices.core.domains.windows.moving import Placed, Placer
from lattices.core.domains.windows.targets import Target, Wid


class Swapped(Model):
    verified: bool
    receipt: Receipt

    def __str__(self) -> str:
        return self.receipt.summary + " (dry run)" * (self.receipt.status == "planned")


class Highlighted(Event):
    """A window is to be pointed out to the person, by whatever draws on their screen."""

    event: ClassVar[str] = "windows.highlighted"

    wid: int
    frame: Rect
    desktop: str | None = None


@verb("windows.swap", changes=True, positional=("wid", "other"), listing="rare")
async def swap(desk: Desk, wid: Wid, other: Wid, dry_run: bool = False) -> Swapped:
    """Give two windows each other's place.

    wid: One window's id.
    other: The other's.
    dry_run: Plan without moving.

    $ lattices windows swap 4194310 6291459
    """
    if wid == other:
        raise LatticesError("invalid_params", "A window cannot be swapped with itself.", "Name two windows.")
    one, two = desk.window(wid), desk.window(other)
    poses = {one: desk.scene.pose(two), two: desk.scene.pose(one)}
    receipt = await desk.change(f"Swapped {one} and {two}", poses, dry_run=dry_run)
    return Swapped(receipt.verified, receipt)


@verb("windows.hide", changes=True, positional=("wid|app",), listing="rare")
async def hide(placer: Placer, target: Target, dry_run: bool = False) -> Placed:
    """Minimise a window. windows.focus brings it back.

    dry_run: Plan without hiding.

    $ lattices windows hide slack
    """
    window = await target.window(placer.desk)
    return await placer.pose(f"Hid {window}", window, Pose(None, "minimized"), dry_run=dry_run)


@verb("windows.highlight", changes=True, positional=("wid|app",), listing="rare")
async def highlight(placer: Placer, target: Target, events: Events) -> Placed:
    """Show the person where a window is: raise it, and announce its frame as the event windows.highlighted.

    $ lattices windows highlight firefox
    """
    window = await target.window(placer.desk)
    shown = await placer.pose(f"Pointed out {window}", window, None, focus=True)
    events.emit(Highlighted(shown.wid, shown.frame, placer.desk.seat.name or None))
    return shown
