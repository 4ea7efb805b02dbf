"""Signs of life from an app, and waiting for them to start and to stop."""

import asyncio
import contextlib
import time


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

    async def still(self, seconds: float, deadline: float) -> None:
        """Wait until there has been no beat for so long, or until the deadline."""
        while time.monotonic() < deadline and await self.after(self.count, min(self._last + seconds, deadline)):
            pass
