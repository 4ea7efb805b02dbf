"""A process's connections to desktops: one per seat, made when first needed and again after it dies."""

from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from lattices.core.desktop.port import Link, Seat
from lattices.core.host.locks import Locks

L = TypeVar("L", bound=Link)


class Links(Generic[L]):
    def __init__(self, connect: Callable[[Seat], Awaitable[L]]) -> None:
        self._connect = connect
        self._open: dict[tuple[str, ...], L] = {}
        self._connecting = Locks[tuple[str, ...]]()

    async def to(self, seat: Seat) -> L:
        async with self._connecting[seat.address]:
            link = self._open.get(seat.address)
            if not link or not link.alive:
                self._open = {address: each for address, each in self._open.items() if each.alive}
                link = await self._connect(seat)
                self._open[seat.address] = link
            return link

    def close(self) -> None:
        for link in self._open.values():
            link.close()
