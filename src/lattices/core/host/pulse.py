"""Signs of life from an app or a browser, and waiting for them to start, to stop or to bring something about."""

import asyncio
import contextlib
import time
from collections.abc import Callable


class Pulse:
    def __init__(self) -> None:
        self.count = 0
        self._last = 0.0
        self._beaten = asyncio.Event()

    def beat(self) -> None:
        self.count += 1
        self._last = time.monotonic()
        self._beaten.set()

    async def after(self, count: int, deadline: float | None) -> bool:
        """Wait until there have been more beats than `count`. False when the deadline came first."""
        if self.count <= count:
            self._beaten.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(None if deadline is None else deadline - time.monotonic()):
                    await self._beaten.wait()
        return self.count > count

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> bool:
        """Whether the condition, which is tried after each beat, came true in time."""
        deadline = None if seconds is None else time.monotonic() + seconds
        while not condition():
            if not await self.after(self.count, deadline) or (deadline and time.monotonic() > deadline):
                return bool(condition())
        return True

    async def still(self, seconds: float, deadline: float) -> None:
        """Wait until there has been no beat for so long, or until the deadline."""
        while time.monotonic() < deadline and await self.after(self.count, min(self._last + seconds, deadline)):
            pass
