"""The person's session beyond its windows: whether it is locked, and a way to tell them something."""

import asyncio
from typing import TYPE_CHECKING

from lattices.core.api import Call, Service
from lattices.core.desktop.links import Links
from lattices.core.desktop.port import Seat, open_lock_watch
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks
from lattices.core.host.background import Background

if TYPE_CHECKING:
    from lattices.core.desktop.session_bus import SessionBus


async def _connect(seat: Seat) -> "SessionBus":
    from lattices.core.desktop.session_bus import SessionBus

    return await SessionBus.connect(seat)


class PersonsSession(Service):
    def __init__(self, desks: Desks) -> None:
        self._desks = desks
        self._buses = Links(_connect)
        self._locks = Links(open_lock_watch)
        self._telling = Background()
        # A watch takes itself to be current while it is being asked.
        self._asking = asyncio.Lock()

    async def locked(self, desk: Desk) -> bool:
        """A hidden desktop never is."""
        if desk.seat.name:
            return False
        async with self._asking:
            bus, watch = await self._buses.to(desk.seat), await self._locks.to(desk.seat)
            return await bus.locked() or await watch.locked([each.frame for each in desk.scene.displays])

    def tell(self, call: Call, title: str, body: str) -> None:
        """Show a notification, if they have a desktop that can. Nobody waits for it."""
        self._telling.attempt(self._tell(call, title, body))

    async def bus(self, call: Call) -> "SessionBus":
        return await self._buses.to(await self._desks.named(call, None))

    async def close(self) -> None:
        self._buses.close()
        self._locks.close()

    async def _tell(self, call: Call, title: str, body: str) -> None:
        await (await self.bus(call)).notify(title, body)
