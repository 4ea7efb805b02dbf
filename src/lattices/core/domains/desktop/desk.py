"""The desktop that one call works on. Every change to its windows goes through here, and leaves a receipt."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Self

from lattices.core.api import Call, Derived, LatticesError
from lattices.core.desktop.masks import Denial
from lattices.core.desktop.port import Seat, WindowSystem, window_closed
from lattices.core.desktop.scene import Display, Pose, Scene, Space, Window
from lattices.core.domains.desktop.changes import Change, Staging, still_open
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.history.receipts import Mutation, Receipt, Receipts, Reversal, WindowChange
from lattices.core.host.background import to_its_end


@dataclass
class Desk(Derived):
    call: Call
    seat: Seat
    system: WindowSystem
    _scene: Scene
    #: The apps whose titles this caller may not read.
    _denied: Denial
    receipts: Receipts
    desks: Desks
    #: The call's `desktop` parameter.
    named: str | None = None
    #: Runs at the start of a change, so that what the pointer does to a window is part of its receipt.
    by_hand: Callable[[], Awaitable[None]] | None = None

    @classmethod
    async def provide(cls, call: Call, desks: Desks, receipts: Receipts, desktop: str | None = None) -> Self:
        """The desk that a call means.

        desktop: A hidden desktop's name.
        """
        seat = await desks.seat(call, desktop)
        system = await desks.window_system(seat)
        denied = desks.denied_to(call)
        scene = denied.untitled((await system.scene()).of_apps())
        return cls(call, seat, system, scene, denied, receipts, desks, desktop)

    @property
    def scene(self) -> Scene:
        """As of the call's start, or its latest change."""
        return self._scene

    @scene.setter
    def scene(self, scene: Scene) -> None:
        self._scene = self._denied.untitled(scene.of_apps())

    async def environment(self) -> dict[str, str]:
        return await self.desks.environment(self.seat)

    def window(self, wid: int) -> Window:
        if window := self.scene.window(wid):
            return window
        raise LatticesError("window_not_found", f"There is no window {wid}.", self.where_to_look)

    @property
    def where_to_look(self) -> str:
        """The hint for a window that is not on this desktop."""
        apart = f" A running window cannot be moved to {self.named}: open its app there with apps.open."
        return "windows.list shows the open ones." + apart * bool(self.named)

    def display(self, index: int) -> Display:
        displays = self.scene.displays
        if 0 <= index < len(displays):
            return displays[index]
        hint = f"Displays count from 0, and the last is {len(displays) - 1}."
        raise LatticesError("display_not_found", f"There is no display {index}.", hint)

    def space(self, number: int) -> Space:
        if space := self.scene.space(number):
            return space
        raise LatticesError("space_not_found", f"There is no space {number}.", "spaces.list shows their ids.")

    async def change(
        self, summary: str, poses: Mapping[Window, Pose], *, focus: Window | None = None, dry_run: bool = False
    ) -> Receipt:
        """Pose windows and perhaps focus one, read back what happened, and record it."""
        if dry_run:
            return self._plan(summary, poses)
        # A caller that goes away halfway must not leave a change without its receipt.
        return await to_its_end(self._change(summary, poses, focus))

    async def stage(self, summary: str, poses: Mapping[Window, Pose], staging: Staging) -> Receipt:
        """Pose windows and raise several, focusing the first, as one change."""
        return await to_its_end(self._change(summary, poses, next(iter(staging.front), None), staging))

    async def _change(
        self, summary: str, poses: Mapping[Window, Pose], focus: Window | None, staging: Staging | None = None
    ) -> Receipt:
        front = staging.front if staging else [focus] if focus else []
        meant = {each.wid: self.scene.keys[each.wid] for each in (*poses, *front)}
        async with self.system.turn:
            before = await self.system.scene()
            if self.by_hand:
                await self.by_hand()
            live = still_open(before, meant)
            wanted = {each.wid: pose for each, pose in poses.items() if each.wid in live}
            if due := {wid: pose for wid, pose in wanted.items() if not (staging and pose.holds_for(live[wid]))}:
                await self._arrange(summary, before, due)
            if raised := [each.wid for each in front if each.wid in live]:
                await self.system.bring_forward(raised)
            self.scene = after = await self.system.scene()
            change = Change(meant, poses, focus, staging, before, after)
            if meant and not change.open_now:
                raise window_closed()
            return await self._record(summary, change)

    async def _record(self, summary: str, change: Change) -> Receipt:
        receipt = self.receipts.draft(self.call, summary, mutations=change.mutations, desktop=self.seat.name)
        receipt.session = change.session
        if change.is_empty:
            receipt.status, receipt.verified = "ok", change.verified
            return receipt
        return await self.receipts.record(receipt, change.verified, change.reversal())

    async def _arrange(self, summary: str, before: Scene, poses: Mapping[int, Pose]) -> None:
        try:
            await self.system.arrange(poses)
        except LatticesError as error:
            if error.code == "desktop_frozen":  # it obeys once it thaws, and that must be undoable too
                asked = [(each, poses[each.wid]) for each in before.windows if each.wid in poses]
                changes = [WindowChange(before.keys[each.wid], before.pose(each), pose) for each, pose in asked]
                await self.receipts.record(self._plan(summary, dict(asked)), False, Reversal(changes))
            raise

    def _plan(self, summary: str, poses: Mapping[Window, Pose]) -> Receipt:
        goals = {each: each.frame_for(pose.frame or each.outline) for each, pose in poses.items()}
        planned = [Mutation(each.wid, each.frame, goal, None) for each, goal in goals.items()]
        return self.receipts.draft(self.call, summary, mutations=planned, desktop=self.seat.name)
