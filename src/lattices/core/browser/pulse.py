"""Waiting for what Chrome's events bring about."""

import asyncio
import contextlib
from collections.abc import Callable


class Pulse:
    def __init__(self) -> None:
        self._event = asyncio.Event()

    def beat(self) -> None:
        self._event.set()

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> bool:
        """Whether the condition, which is tried after each beat, came true in time."""
        if condition():
            return True
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    self._event.clear()
                    await self._event.wait()
        return bool(condition())
