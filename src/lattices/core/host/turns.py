"""A lease queue on the event loop: waiting is an await, and one timer stands for all its deadlines."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from lattices.core.host.lease_queue import Change, LeaseQueue

T = TypeVar("T")


class Turns(Generic[T]):
    def __init__(self, on_expiry: Callable[[T], None]) -> None:
        self.queue = LeaseQueue[T]()
        self._on_expiry = on_expiry
        self._loop = asyncio.get_running_loop()
        self._waiting: dict[T, asyncio.Future[bool]] = {}
        self._timer: asyncio.TimerHandle | None = None

    @property
    def seconds_left(self) -> float | None:
        return None if self.queue.expires is None else max(0, self.queue.expires - self._loop.time())

    async def take(self, claimant: T, patience: float, term: float | None = None) -> bool:
        """Wait in line. False when the patience ran out first."""
        granted = self._waiting[claimant] = asyncio.Future[bool]()
        try:
            self._apply(self.queue.join(claimant, self._loop.time(), patience=patience, term=term))
            return await granted
        except asyncio.CancelledError:
            self.leave(claimant)
            raise
        finally:
            del self._waiting[claimant]

    def leave(self, claimant: T) -> None:
        self._apply([(claimant, "gave_up"), *self.queue.leave(claimant, self._loop.time())])

    def renew(self, term: float | None) -> None:
        self.queue.renew(self._loop.time(), term)
        self._apply([])

    def _apply(self, changes: list[tuple[T, Change]]) -> None:
        for claimant, change in changes:
            if change == "expired":
                self._on_expiry(claimant)
            elif (granted := self._waiting.get(claimant)) and not granted.done():
                granted.set_result(change == "granted")
        if self._timer:
            self._timer.cancel()
        deadline = self.queue.next_deadline
        self._timer = None if deadline is None else self._loop.call_at(deadline, self._advance, deadline)

    def _advance(self, deadline: float) -> None:
        self._apply(self.queue.advance(max(deadline, self._loop.time())))
