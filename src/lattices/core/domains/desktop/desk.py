"""The desktop that one call works on. Every change to its windows goes through here, and leaves a receipt."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from lattices.core.api import Call, Derived, LatticesError
from lattices.core.desktop.masks import Denial
from lattices.core.desktop.port import Seat, WindowSystem, window_closed
from lattices.core.desktop.scene import Display, Pose, Scene, Space, Window
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.history.facts import FactChange
from lattices.core.domains.history.receipts import Mutation, Receipt, Receipts, Reversal, WindowChange


@dataclass
class Staging:
    """What makes a change a whole new arrangement of the desk. One that changes nothing is not recorded."""

    #: To be raised, front to back.
    front: Sequence[Window]
    #: What undo goes back to. The call may have opened and placed windows since.
    origin: Scene
    facts: Sequence[FactChange] = ()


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
        return await asyncio.shield(self._change(summary, poses, focus))

    async def stage(self, summary: str, poses: Mapping[Window, Pose], staging: Staging) -> Receipt:
        """Pose windows and raise several, focusing the first, as one change."""
        return await asyncio.shield(self._change(summary, poses, next(iter(staging.front), None), staging))

    async def _change(
        self, summary: str, poses: Mapping[Window, Pose], focus: Window | None, staging: Staging | None = None
    ) -> Receipt:
        front = staging.front if staging else [focus] if focus else []
        meant = {each.wid: self.scene.keys[each.wid] for each in (*poses, *front)}
        async with self.system.turn:
            before = await self.system.scene()
            if self.by_hand:
                await self.by_hand()
            live = {each.wid: each for each in before.windows if before.keys[each.wid] == meant.get(each.wid)}
            wanted = {each.wid: pose for each, pose in poses.items() if each.wid in live}
            due = {wid: pose for wid, pose in wanted.items() if not (staging and pose.holds_for(live[wid]))}
            if due:
                await self._arrange(summary, before, due)
            if raised := [each.wid for each in front if each.wid in live]:
                await self.system.bring_forward(raised)
            self.scene = after = await self.system.scene()

            now = {each.wid: each for each in after.windows if after.keys[each.wid] == meant.get(each.wid)}
            if meant and not now:
                raise window_closed()
            origin = staging.origin if staging else before
            was = _poses(before, meant) | _poses(origin, meant)
            changes = {wid: WindowChange(meant[wid], was[wid], after.pose(each)) for wid, each in now.items()}
            mutations = [
                Mutation(wid, live[wid].frame_for(frame), now[wid].frame_for(pose.frame or frame), now[wid].frame)
                for wid, pose in wanted.items()
                if wid in now and (frame := was[wid].frame) and not (staging and was[wid] == changes[wid].after)
            ]
            posed = all(
                each.wid in now and after.renumbered(pose).holds_for(now[each.wid]) for each, pose in poses.items()
            )
            verified = posed and (not focus or after.active == focus.wid)
            reversal = Reversal(list(changes.values()), origin.keys.get(origin.active or 0) if focus else None)
            receipt = self.receipts.draft(self.call, summary, mutations=mutations, desktop=self.seat.name)
            receipt.session = next(iter(now.values())).lattices_session if len(now) == 1 else None
            if staging:
                reversal.stack, reversal.facts = _stack(origin) if front else [], list(staging.facts)
                if not (mutations or staging.facts) and (_stack(origin), origin.active) == (
                    _stack(after),
                    after.active,
                ):
                    receipt.status, receipt.verified = "ok", verified
                    return receipt
            return await self.receipts.record(receipt, verified, reversal)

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


def _poses(scene: Scene, keys: Mapping[int, str]) -> dict[int, Pose]:
    return {each.wid: scene.pose(each) for each in scene.windows if scene.keys[each.wid] == keys.get(each.wid)}


def _stack(scene: Scene) -> list[str]:
    return [scene.keys[each.wid] for each in scene.windows if each.is_on_screen]
