"""Spaces, and sharing one out among its windows."""

import asyncio
from dataclasses import dataclass
from typing import Literal, Self

from lattices.core.api import Derived, LatticesError, Model, verb
from lattices.core.api.wording import counted
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Display, Pose, Space, Window
from lattices.core.domains.apps import entries
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.history.receipts import Receipt
from lattices.core.domains.layout.grids import Strategy, cells
from lattices.core.domains.layout.kinds import AppType, app_types
from lattices.core.domains.windows.moving import Placer
from lattices.core.domains.windows.placement import Placement
from lattices.core.domains.windows.targets import Wid

Scope = Literal["visible", "active-app", "active-type", "app", "type", "selection"]
_SMALLEST_SIDE = 50


class SpaceList(Model):
    current_space_id: int
    spaces: list[Space]
    displays: list[Display]


class Distributed(Model):
    """`frames` are those of `wids`, as read back; in a dry run, as planned."""

    scope: Scope
    strategy: Strategy
    window_count: int
    wids: list[int]
    frames: list[Rect]
    verified: bool
    receipt: Receipt

    def __str__(self) -> str:
        summary = self.receipt.summary + " (dry run)" * (self.receipt.status == "planned")
        return "\n".join([summary, *(f"  {wid}  {frame}" for wid, frame in zip(self.wids, self.frames, strict=True))])


@dataclass
class Selection(Derived):
    scope: Scope
    windows: list[Window]

    @classmethod
    async def provide(
        cls,
        desk: Desk,
        window_ids: list[Wid] | None = None,
        app: str | None = None,
        type: AppType | None = None,
        title: str | None = None,
        scope: Scope | None = None,
    ) -> Self:
        """The windows to arrange.

        window_ids: These windows, in this order.
        app: Only this app's, by its whole name.
        type: Only this kind of app's.
        title: Only those with this in their title.
        scope: Implied by the above; active-app and active-type follow the front window.
        """
        given: dict[Scope, object] = {"selection": window_ids, "app": app, "type": type}
        scope = next((name for name, value in given.items() if value is not None), scope or "visible")
        if given.get(scope, True) is None:
            raise LatticesError(
                "invalid_params", f"The scope {scope} names no windows.", "Give windowIds, app or type."
            )
        if window_ids is not None:
            windows = [desk.window(wid) for wid in dict.fromkeys(window_ids)]
        else:
            windows = [each for each in desk.scene.windows if _counts(each)]
        front = desk.scene.front.app if desk.scene.front else ""
        if scope in ("app", "active-app"):
            windows = [each for each in windows if each.app.casefold() == (front if app is None else app).casefold()]
        elif scope in ("type", "active-type"):
            types = app_types(await asyncio.to_thread(entries.installed, await desk.environment()))
            wanted = type or types.get(front.casefold(), "other")
            windows = [each for each in windows if types.get(each.app.casefold(), "other") == wanted]
        windows = [each for each in windows if (title or "").casefold() in each.title.casefold()]
        if not windows:
            raise LatticesError("window_not_found", "No window on the screen matches.", "See windows.list.")
        return cls(scope, windows)


def _counts(window: Window) -> bool:
    return window.is_on_screen and min(window.frame.w, window.frame.h) > _SMALLEST_SIDE


@verb("layout.distribute", changes=True)
async def distribute(
    placer: Placer,
    selection: Selection,
    region: Placement = "maximize",
    display: int | None = None,
    strategy: Strategy = "balanced",
    dry_run: bool = False,
) -> Distributed:
    """Arrange several windows at once in a grid; by default all on the screen, each on its own display.

    region: The part of the display to fill, as a placement.
    display: Gather them all on this one.
    strategy: A mosaic gives the front window most of the room.
    dry_run: Plan without moving.

    $ lattices layout distribute
    $ lattices layout distribute --type terminal --region right
    """
    desk, windows = placer.desk, selection.windows
    if selection.scope != "selection":
        # Reading order, so that windows travel little and a second call moves nothing.
        main = windows[0] if strategy == "mosaic" else None
        windows = sorted(windows, key=lambda each: (each != main, each.frame.y, each.frame.x))
    frames: dict[Window, Rect] = {}
    for index in {each.display for each in windows} if display is None else [display]:
        members = [each for each in windows if display is not None or each.display == index]
        area = await placer.frame(None, region, index)
        frames |= zip(members, cells(len(members), area, strategy), strict=True)
    summary = f"Arranged {counted(len(frames), 'window')}"
    receipt = await desk.change(summary, {each: Pose(frame) for each, frame in frames.items()}, dry_run=dry_run)
    wids, got = [each.wid for each in receipt.mutations], [each.after or each.to for each in receipt.mutations]
    return Distributed(selection.scope, strategy, len(wids), wids, got, receipt.verified, receipt)


@verb("spaces.list")
async def list_spaces(desk: Desk) -> SpaceList:
    """See the spaces (virtual desktops) and the displays, with their frames and work areas.

    $ lattices spaces list
    """
    return SpaceList(desk.scene.current_space_id, desk.scene.spaces, desk.scene.displays)


@verb("spaces.optimize", changes=True, listing="rare")
async def optimize(
    placer: Placer,
    selection: Selection,
    region: Placement = "maximize",
    strategy: Strategy = "balanced",
    dry_run: bool = False,
) -> Distributed:
    """Tidy the current space, so that no window covers another. It is layout.distribute, display by display.

    region: The part of each display to fill, as a placement.
    strategy: A mosaic gives the front window most of the room.
    dry_run: Plan without moving.

    $ lattices spaces optimize --scope active-app
    """
    return await distribute(placer, selection, region, None, strategy, dry_run)
