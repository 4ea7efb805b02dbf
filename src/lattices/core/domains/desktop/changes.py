"""What came of a change to a desk, worked out from the scenes before and after it. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from lattices.core.desktop.scene import Pose, Scene, Window
from lattices.core.domains.history.facts import FactChange
from lattices.core.domains.history.receipts import Mutation, Reversal, WindowChange


@dataclass
class Staging:
    """What makes a change a whole new arrangement of the desk. One that changes nothing is not recorded."""

    #: To be raised, front to back.
    front: Sequence[Window]
    #: What undo goes back to. The call may have opened and placed windows since.
    origin: Scene
    facts: Sequence[FactChange] = ()


def still_open(scene: Scene, keys: Mapping[int, str]) -> dict[int, Window]:
    """By wid, the windows that have these keys. One that has only been given the same wid is another."""
    return {each.wid: each for each in scene.windows if scene.keys[each.wid] == keys.get(each.wid)}


@dataclass
class Change:
    #: By wid, the key of each window that was to be posed or raised.
    keys: Mapping[int, str]
    poses: Mapping[Window, Pose]
    focus: Window | None
    staging: Staging | None
    before: Scene
    after: Scene

    @cached_property
    def open_now(self) -> dict[int, Window]:
        """Not one that was unlisted at the start, as while the window manager restarts: nothing was done to it."""
        reached = still_open(self.before, self.keys)
        return {wid: each for wid, each in still_open(self.after, self.keys).items() if wid in reached}

    @property
    def session(self) -> str | None:
        """That of its window, if it concerns just one."""
        return next(iter(self.open_now.values())).lattices_session if len(self.open_now) == 1 else None

    @property
    def verified(self) -> bool:
        now, after = self.open_now, self.after
        posed = all(
            each.wid in now and after.renumbered(pose).holds_for(now[each.wid]) for each, pose in self.poses.items()
        )
        return posed and (not self.focus or after.active == self.focus.wid)

    @cached_property
    def mutations(self) -> list[Mutation]:
        """A staging leaves out the windows that stayed as they were."""
        live, mutations = still_open(self.before, self.keys), []
        for window, pose in self.poses.items():
            if (wid := window.wid) not in live or wid not in self.open_now:
                continue
            change, now = self._windows[wid], self.open_now[wid]
            if (frame := change.before.frame) and not (self.staging and change.before == change.after):
                mutations.append(
                    Mutation(wid, live[wid].frame_for(frame), now.frame_for(pose.frame or frame), now.frame)
                )
        return mutations

    @property
    def is_empty(self) -> bool:
        """Whether it is a staging that found everything in place."""
        if not self.staging or self.mutations or self.staging.facts:
            return False
        return _stack(self._origin) == _stack(self.after) and self._origin.active == self.after.active

    def reversal(self) -> Reversal:
        origin = self._origin
        reversal = Reversal(list(self._windows.values()), origin.keys.get(origin.active or 0) if self.focus else None)
        if self.staging:
            reversal.stack, reversal.facts = _stack(origin) if self.staging.front else [], list(self.staging.facts)
        return reversal

    @property
    def _origin(self) -> Scene:
        return self.staging.origin if self.staging else self.before

    @cached_property
    def _windows(self) -> dict[int, WindowChange]:
        was = self._poses_in(self.before) | self._poses_in(self._origin)
        return {wid: WindowChange(self.keys[wid], was[wid], self.after.pose(now)) for wid, now in self.open_now.items()}

    def _poses_in(self, scene: Scene) -> dict[int, Pose]:
        return {wid: scene.pose(window) for wid, window in still_open(scene, self.keys).items()}


def _stack(scene: Scene) -> list[str]:
    return [scene.keys[each.wid] for each in scene.windows if each.is_on_screen]
