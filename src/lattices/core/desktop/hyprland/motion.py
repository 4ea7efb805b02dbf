"""Hyprland reports a window's new place at once, and then slides it there without saying for how long."""

import time
from collections.abc import Callable, Sequence

from lattices.core.desktop.scene import Scene

_SLIDING = 1.0


class Motion:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._ends: dict[int, float] = {}

    def hear(self, old: Scene, new: Scene) -> None:
        self._ends = {wid: end for wid, end in self._ends.items() if end > self._clock()}
        before = {each.wid: each for each in old.windows}
        for now in new.windows:
            if (was := before.get(now.wid)) and (was.frame, was.is_on_screen) != (now.frame, now.is_on_screen):
                self._ends[now.wid] = self._clock() + _SLIDING

    def under_way(self, wids: Sequence[int]) -> bool:
        return any(self._ends.get(wid, 0) > self._clock() for wid in wids)
