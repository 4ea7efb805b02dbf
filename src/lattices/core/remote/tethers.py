"""The links over which other machines' command lines come. What those hold ends with its link."""

import asyncio

from lattices.core.api import Peer, Service
from lattices.core.api.services import Services
from lattices.core.host import programs
from lattices.core.host.background import Background
from lattices.core.link.frames import RELAYED
from lattices.core.remote.guests import Guests

#: A gateway's client keeps a connection open for its next command, but may take this many seconds to open it.
_BETWEEN_CONNECTIONS = 2


def tether_of(peer: Peer, services: Services) -> Peer | None:
    """For a command line on another machine, a stand-in for its link, which closes when that has ended."""
    key = peer.guest.device if peer.guest else peer.pid if RELAYED in peer.env else None
    return services.get(_Tethers).of(key) if key and peer.surface == "cli" else None


class _Tethers(Service):
    def __init__(self, guests: Guests) -> None:
        self._guests = guests
        #: By the paired device, or the process of `lattices relay`.
        self._links: dict[str | int, Peer] = {}
        self._waits = Background()
        guests.on_leave.append(self._left)

    def of(self, key: str | int) -> Peer:
        if key not in self._links:
            self._links[key] = Peer(lambda method, params: None)
            if isinstance(key, int):
                self._waits.start(self._outlive(key))
        return self._links[key]

    async def _outlive(self, relay: int) -> None:
        await programs.ended(relay, None)
        self._links.pop(relay).close()

    def _left(self, device: str) -> None:
        def look() -> None:
            if device in self._links and device not in self._guests.present():
                self._links.pop(device).close()

        if device in self._links:
            asyncio.get_running_loop().call_later(_BETWEEN_CONNECTIONS, look)
