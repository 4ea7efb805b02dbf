"""The decks that have the page open. Each reads and acts as one connection, under its own grant."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass

from lattices.core.api import Events, LatticesError, Peer, Service
from lattices.core.api.router import Router
from lattices.core.host.watches import Watches
from lattices.core.link import home
from lattices.core.remote.devices import Device
from lattices.core.remote.guests import DeckChanged, Guests
from lattices.core.web.feed import Feed
from lattices.core.web.protocol import DECK_VIEWS


@dataclass
class Visit:
    peer: Peer
    feed: Feed
    requests: int = 0

    def drop(self, why: LatticesError) -> None:
        for watcher in self.feed.watchers:
            watcher.drop()


class Decks(Service):
    def __init__(self, router: Router, events: Events, guests: Guests, watches: Watches) -> None:
        self._router = router
        self._events = events
        self._guests = guests
        self._watches = watches
        self._visits: dict[str, Visit] = {}

    @contextlib.contextmanager
    def visit(self, device: Device, address: str) -> Iterator[Visit]:
        """It lasts while any request of the device does, so what one tap begins, the next can end."""
        visit = self._visits[device.id] = self._visits.get(device.id) or self._begin(device, address)
        visit.requests += 1
        try:
            yield visit
        finally:
            visit.requests -= 1
            if not visit.requests:
                del self._visits[device.id]
                visit.peer.close()

    def _begin(self, device: Device, address: str) -> Visit:
        peer = Peer(lambda method, params: None)
        visit = Visit(peer, Feed(self._router, self._events, DECK_VIEWS, peer))
        watching = contextlib.ExitStack()
        with contextlib.suppress(OSError):  # with no watch to spare, an edit shows at the next action
            folder = os.path.dirname(os.path.realpath(home.path("deck.json")))
            watching.enter_context(self._watches.writes(folder, lambda: self._events.emit(DeckChanged()), folder=True))
        peer.on_close += [visit.feed.close, watching.close]
        peer.hang_up = visit.drop
        self._guests.admit(peer, device, address)
        return visit
