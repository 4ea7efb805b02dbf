"""The verbs that move and raise one window."""

from dataclasses import dataclass

from lattices.core.api import Derived, LatticesError, Model, verb
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Pose, Window, display_of
from lattices.core.domains.computer.visibly import Manner
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.history.receipts import Receipt
from lattices.core.domains.windows.placement import Placement, Region, frame_in, parse
from lattices.core.domains.windows.presets import Presets
from lattices.core.domains.windows.targets import Target


class Placed(Model):
    """Where a window is now, as read back. In a dry run, where it would be. `note` says why it is not verified.
    `spaceId` is given when it was sent to a space."""

    wid: int
    app: str
    frame: Rect
    display: int
    verified: bool
    receipt: Receipt
    note: str | None = None
    space_id: int | None = None

    def __str__(self) -> str:
        planned = " (dry run)" if self.receipt.status == "planned" else ""
        return f"{self.receipt.summary}{planned}: {self.frame}" + (f"\n{self.note}" if self.note else "")


class Resolved(Model):
    """The window that a target means and, with a placement, the frame that it would get."""

    wid: int
    app: str
    title: str
    frame: Rect
    display: int


@dataclass
class Placer(Derived):
    desk: Desk
    presets: Presets

    async def frame(self, window: Window | None, placement: Placement, display: int | None) -> Rect:
        """Where a placement is: on the display given, or else on the window's own."""
        own = window.display if window else 0
        area = self.desk.display(own if display is None else display).visible_frame
        frame = frame_in(area, parse(placement, await self.presets.of(self.desk, window)), window)
        if not any((frame & each.frame).area for each in self.desk.scene.displays):
            raise LatticesError("invalid_placement", f"{frame} is on no display.", "spaces.list shows their frames.")
        return frame

    async def place(self, window: Window, placement: Placement, display: int | None, dry_run: bool = False) -> Placed:
        pose = Pose(await self.frame(window, placement, display))
        return await self.pose(f"Placed {window} at {_label(placement, display)}", window, pose, dry_run=dry_run)

    async def pose(
        self, summary: str, window: Window, pose: Pose | None, *, focus: bool = False, dry_run: bool = False
    ) -> Placed:
        poses = {window: pose} if pose else {}
        receipt = await self.desk.change(summary, poses, focus=window if focus else None, dry_run=dry_run)
        wanted = window.frame_for(pose.frame) if pose and pose.frame else None
        frame = (wanted or window.frame) if dry_run else self.desk.window(window.wid).frame
        note = self.presets.file.problem
        if wanted not in (None, frame) and not receipt.verified:
            note = f"Asked for {wanted}. The app or the window manager chose the nearest that it allows."
        elif not (receipt.verified or dry_run):
            note = "The window manager did not do all that was asked."
        display = display_of(frame, self.desk.scene.displays)
        placed = Placed(window.wid, window.app, frame, display, receipt.verified, receipt, note)
        if pose and pose.space:
            spaces = [pose.space.id] if dry_run else self.desk.window(window.wid).space_ids
            placed.space_id = pose.space.id if pose.space.id in spaces else next(iter(spaces), None)
        return placed


def _label(placement: Placement, display: int | None = None) -> str:
    where = placement if isinstance(placement, str) else placement.get("value") or f"its given {placement['kind']}"
    return f"{where}" + ("" if display is None else f" on display {display}")


@verb("windows.place", changes=True, positional=("wid|app", "placement"))
async def place(
    placer: Placer,
    target: Target,
    placement: Placement,
    manner: Manner,
    display: int | None = None,
    dry_run: bool = False,
) -> Placed:
    """Put a window at a position: a half, a corner, a grid cell or an exact frame, on this display or another.

    placement: left, right, top, bottom, top-left…, left-third, center-third…, center, maximize; a cell or span
        as COLSxROWS:col,row from 1 (3x2:1,2 or 4x1:1,1-3,1);
        a grid.json preset; or {kind:"frame"|"fractions",x,y,w,h}.
    display: From 0; by default the window's own.
    dry_run: Plan without moving.

    $ lattices windows place left
    $ lattices windows place firefox top-right --display 1
    $ lattices windows place --session api-4c1f0e 3x2:1,1-2,2
    """
    window = await target.window(placer.desk)
    if not manner.visible:
        return await placer.place(window, placement, display, dry_run)
    async with manner.handling(placer.desk, window, await placer.frame(window, placement, display)):
        return await placer.place(window, placement, display, dry_run)


@verb("windows.resolve", positional=("wid|app", "placement"))
async def resolve(
    placer: Placer, target: Target, placement: Placement | None = None, display: int | None = None
) -> Resolved:
    """Learn which window a target means, and where windows.place would put it. Moves nothing.

    placement: As for windows.place.
    display: From 0.

    $ lattices windows resolve firefox left
    """
    window = await target.window(placer.desk)
    frame = window.frame if placement is None else window.frame_for(await placer.frame(window, placement, display))
    return Resolved(window.wid, window.app, window.title, frame, display_of(frame, placer.desk.scene.displays))


@verb("windows.move", changes=True, positional=("wid|app",))
async def move(
    placer: Placer,
    target: Target,
    space_id: int | None = None,
    display: int | None = None,
    placement: Placement | None = None,
    dry_run: bool = False,
) -> Placed:
    """Send a window to another space, or to another display at the same relative size and place.

    space_id: From spaces.list.
    display: From 0.
    placement: As for windows.place.
    dry_run: Plan without moving.

    $ lattices windows move firefox --space-id 1
    $ lattices windows move firefox --display 1
    """
    desk = placer.desk
    if (space_id, display, placement) == (None, None, None):
        hint = "Give spaceId, display or placement. A window cannot move between desktops; open its app there."
        raise LatticesError("invalid_params", "windows.move was not told where to.", hint)
    window = await target.window(desk)
    space = None if space_id is None else desk.space(space_id)
    if placement is not None:
        pose, where = Pose(await placer.frame(window, placement, display), space=space), _label(placement, display)
    elif display is not None:
        region = Region.of(window.outline, desk.display(window.display).visible_frame)
        state = window.state if window.state == "maximized" else "normal"
        pose, where = Pose(region.within(desk.display(display).visible_frame), state, space), f"display {display}"
    else:
        pose, where = Pose(None, window.state, space), ""
    if space:
        where = f"space {space_id}" + f", {where}" * bool(where)
    return await placer.pose(f"Moved {window} to {where}", window, pose, dry_run=dry_run)


@verb("windows.present", changes=True, positional=("wid|app", "position"))
async def present(
    placer: Placer,
    target: Target,
    position: Placement | None = None,
    x: int | None = None,
    y: int | None = None,
    w: int | None = None,
    h: int | None = None,
) -> Placed:
    """Bring a window to the current space and raise it, when it may be on another. It can also be placed.

    position: A placement, as for windows.place.
    x: Left edge in pixels, instead of a position.
    y: Top edge.
    w: Width.
    h: Height.

    $ lattices windows present firefox center
    """
    desk = placer.desk
    window = await target.window(desk)
    if edges := {name: value for name, value in zip("xywh", (x, y, w, h), strict=True) if value is not None}:
        if position is not None:
            raise LatticesError("invalid_params", "Both a position and x, y, w or h were given.", "Give only one.")
        position = {"kind": "frame", **{name: getattr(window.frame, name) for name in "xywh"}, **edges}
    here = desk.space(desk.scene.current_space_id)
    space = None if any(desk.space(each).is_current for each in window.space_ids) else here
    if position is None:
        pose = Pose(None, "normal" if window.state == "minimized" else window.state, space)
    else:
        pose = Pose(await placer.frame(window, position, None), space=space)
    return await placer.pose(f"Presented {window}", window, pose if space or position else None, focus=True)


@verb("windows.focus", changes=True, positional=("wid|app",))
async def focus(placer: Placer, target: Target, manner: Manner) -> Placed:
    """Raise and activate a window where it already is, switching to its space if need be.

    $ lattices windows focus firefox
    """
    window = await target.window(placer.desk)
    async with manner.handling(placer.desk, window):
        return await placer.pose(f"Focused {window}", window, None, focus=True)
