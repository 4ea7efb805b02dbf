"""Work that nobody waits for."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from lattices.core.link.errors import LatticesError

T = TypeVar("T")


async def quietly(work: Awaitable[object]) -> None:
    """For work whose failure there is nobody to tell of."""
    with contextlib.suppress(LatticesError):
        await work


def may_fail_unseen(future: asyncio.Future[Any]) -> None:
    """Keep asyncio from logging the failure of a future that its caller need not await."""
    future.add_done_callback(lambda done: done.cancelled() or done.exception())


async def to_its_end(work: Awaitable[T]) -> T:
    """Wait for work that goes on if its caller is cancelled, and may then fail with nobody to tell."""
    future = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(future)
    except asyncio.CancelledError:
        _abandoned.start(quietly(future))
        raise


class Background:
    """Tasks that are kept until they end. The event loop holds one only weakly, and could lose it halfway."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def __len__(self) -> int:
        return len(self._tasks)

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def attempt(self, work: Coroutine[Any, Any, object]) -> None:
        """Start work that may fail with a LatticesError."""
        # Cancelled before its first step, the work would be reported as never awaited.
        self.start(quietly(work)).add_done_callback(lambda _: work.close())

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def finished(self) -> None:
        """Wait for those that have been started. They go on if the waiter is cancelled."""
        if self._tasks:
            await asyncio.wait(self._tasks)


_abandoned = Background()


class Backlog:
    """Work that one task repeats for as long as more of it is due. A LatticesError ends that task."""

    def __init__(self, is_due: Callable[[], object], work: Callable[[], Awaitable[object]]) -> None:
        self._is_due = is_due
        self._work = work
        self._task: asyncio.Task[None] | None = None

    def catch_up(self) -> None:
        if self._is_due() and (not self._task or self._task.done()):
            self._task = asyncio.create_task(self._clear())

    async def _clear(self) -> None:
        with contextlib.suppress(LatticesError):
            while self._is_due():
                await self._work()
