"""The desktop that one call works on. Every change to its windows goes through here, and leaves a receipt."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from lattices.core.api import Call, Derived, LatticesError
from lattices.core.desktop.port import Seat, WindowSystem
from lattices.core.desktop.scene import Display, Pose, Scene, Space, Window
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.history.receipts import Mutation, Receipt, Receipts, Reversal, WindowChange


@dataclass
class Desk(Derived):
    call: Call
    seat: Seat
    system: WindowSystem
    #: As of the call's start, or its latest change.
    scene: Scene
    receipts: Receipts
    desks: Desks
    #: The call's `desktop` parameter.
    named: str | None = None

    @classmethod
    async def provide(cls, call: Call, desks: Desks, receipts: Receipts, desktop: str | None = None) -> Self:
        """The desk that a call means.

        desktop: A hidden desktop's name.
        """
        seat = await desks.seat(call, desktop)
        system = await desks.window_system(seat)
        return cls(call, seat, system, await system.scene(), receipts, desks, desktop)

    async def environment(self) -> dict[str, str]:
        return await self.desks.environment(self.seat)

    def window(self, wid: int) -> Window:
        if window := self.scene.window(wid):
            return window
        raise LatticesError("window_not_found", f"There is no window {wid}.", "windows.list shows the open ones.")

    def display(self, index: int) -> Display:
        displays = self.scene.displays
        if 0 <= index < len(displays):
            return displays[index]
        hint = f"Displays count from 0, and the last is {len(displays) - 1}."
        raise LatticesError("display_not_found", f"There is no display {index}.", hint)

    def space(self, number: int) -> Space:
        if 0 <= number < len(self.scene.spaces):
            return self.scene.spaces[number]
        raise LatticesError("space_not_found", f"There is no space {number}.", "spaces.list shows their ids.")

    async def change(
        self, summary: str, poses: Mapping[Window, Pose], *, focus: Window | None = None, dry_run: bool = False
    ) -> Receipt:
        """Pose windows and perhaps focus one, read back what happened, and record it."""
        if dry_run:
            planned = [Mutation(each.wid, each.frame, pose.frame or each.frame, None) for each, pose in poses.items()]
            return self.receipts.draft(self.call, summary, mutations=planned, desktop=self.seat.name)
        # A caller that goes away halfway must not leave a change without its receipt.
        return await asyncio.shield(self._change(summary, poses, focus))

    async def _change(self, summary: str, poses: Mapping[Window, Pose], focus: Window | None) -> Receipt:
        meant = {each.wid: self.scene.keys[each.wid] for each in (*poses, *([focus] if focus else ()))}
        async with self.system.turn:
            before = await self.system.scene()
            wanted = {each.wid: pose for each, pose in poses.items() if before.keys.get(each.wid) == meant[each.wid]}
            if wanted:
                await self.system.arrange(wanted)
            if focus and before.keys.get(focus.wid) == meant[focus.wid]:
                await self.system.focus(focus.wid)
            self.scene = after = await self.system.scene()

            now = {each.wid: each for each in after.windows if after.keys[each.wid] == meant.get(each.wid)}
            if meant and not now:
                raise LatticesError("window_not_found", "The window closed.", "windows.list shows the open ones.")
            changes = {
                each.wid: WindowChange(meant[each.wid], before.pose(each), after.pose(now[each.wid]))
                for each in before.windows
                if each.wid in now
            }
            mutations = [
                Mutation(wid, was, pose.frame or was, now[wid].frame)
                for wid, pose in wanted.items()
                if wid in changes and (was := changes[wid].before.frame)
            ]
            posed = all(each.wid in now and pose.holds_for(now[each.wid]) for each, pose in poses.items())
            verified = posed and (not focus or after.active == focus.wid)
            refocus = before.keys.get(before.active or 0) if focus else None
            receipt = self.receipts.draft(self.call, summary, mutations=mutations, desktop=self.seat.name)
            receipt.session = next(iter(now.values())).lattices_session if len(now) == 1 else None
            return await self.receipts.record(receipt, verified, Reversal(list(changes.values()), refocus))
