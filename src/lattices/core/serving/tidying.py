"""When a process gives memory back: every so many calls, and when a rush of them is over.

After a lone call it keeps its buffers warm for the next, and does not wake.
"""

import asyncio
import time
from collections import deque

from lattices.core.api import Service
from lattices.core.host import memory

RUSH_CALLS, _RUSH_SECONDS = 100, 20
_CALLS_BETWEEN = 500
_LULL = 0.25


class Tidying(Service):
    def __init__(self) -> None:
        self._calls = 0
        self._latest: deque[float] = deque(maxlen=RUSH_CALLS)
        self._rushing = False

    def call_finished(self) -> None:
        self._calls += 1
        self._latest.append(now := time.monotonic())
        if not self._calls % _CALLS_BETWEEN:
            memory.give_back()
        if not self._rushing and len(self._latest) == RUSH_CALLS and now - self._latest[0] < _RUSH_SECONDS:
            self._await_lull(None)

    def _await_lull(self, calls_before: int | None) -> None:
        self._rushing = self._calls != calls_before
        if self._rushing:
            asyncio.get_running_loop().call_later(_LULL, self._await_lull, self._calls)
        else:
            self._latest.clear()  # or each lone call that follows would pass for another rush
            memory.give_back()
