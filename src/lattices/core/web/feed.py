"""Keeping browsers current: when an event makes a view stale, its verb is read once for all of them."""

import asyncio
import fnmatch
from collections.abc import Sequence

import msgspec

from lattices.core.api import Call, Events, LatticesError, Peer
from lattices.core.api.events import EVENTS
from lattices.core.api.router import Router
from lattices.core.remote.devices import Device
from lattices.core.web.changes import Mirror
from lattices.core.web.protocol import VIEWS, View

MOST_UNREAD = 4 << 20


def message(data: object) -> bytes:
    return b"data: " + msgspec.json.encode(data) + b"\n\n"


class Watcher:
    """One open page."""

    def __init__(self, device: Device, admin: bool, transport: asyncio.Transport, *, proxied: bool = False) -> None:
        self.device = device
        self.proxied = proxied
        self._admin = admin
        self._transport = transport
        self._unsent = bytearray()
        self._more = asyncio.Event()
        self._writing = False

    def offer(self, view: View, data: bytes) -> None:
        if view.admin and not self._admin:
            return
        if self._writing and len(self._unsent) > MOST_UNREAD:
            self.drop()
        else:
            self._unsent += data
            self._more.set()

    async def take(self) -> bytearray:
        self._writing = False
        await self._more.wait()
        self._more.clear()
        self._writing = True
        taken, self._unsent = self._unsent, bytearray()
        return taken

    def drop(self) -> None:
        self._transport.abort()


class Feed:
    """It reads nothing while no page is open, and reads with the rights of `reader` if there is one."""

    def __init__(
        self, router: Router, events: Events, views: Sequence[View] = VIEWS, reader: Peer | None = None
    ) -> None:
        self.watchers: list[Watcher] = []
        self._router = router
        self._peer = Peer(self._heard, surface="web")
        self._reader = reader or self._peer
        self._subscribed = events.subscriptions(self._peer)
        self._stale = {view: asyncio.Event() for view in views}
        self._mirrors: dict[View, Mirror] = {}
        self._readers: list[asyncio.Task[None]] = []
        self._affected = {
            event: stale
            for event in EVENTS
            if (stale := [view for view in views if any(fnmatch.fnmatch(event, each) for each in view.events)])
        }

    def join(self, watcher: Watcher) -> None:
        if not self.watchers:
            self._subscribed.update(self._affected)
            self._readers = [asyncio.create_task(self._follow(view)) for view in self._stale]
        self.watchers.append(watcher)
        for view in self._stale:
            self._stale[view].set()
            if mirror := self._mirrors.get(view):
                watcher.offer(view, message(mirror.whole()))

    def leave(self, watcher: Watcher) -> None:
        self.watchers.remove(watcher)
        if not self.watchers:
            self._subscribed.clear()
            self._mirrors.clear()
            for reader in self._readers:
                reader.cancel()

    def close(self) -> None:
        self._peer.close()

    def _heard(self, event: str, data: object) -> None:
        for view in self._affected[event]:
            self._stale[view].set()

    async def _follow(self, view: View) -> None:
        while await self._stale[view].wait():
            self._stale[view].clear()
            try:
                result = await self._router.run(view.verb, dict(view.params), Call(self._reader, lambda _: None))
            except LatticesError as error:
                result = {"error": error.data()}
            if change := self._mirrors.setdefault(view, Mirror(view.name)).update(result):
                data = message(change)
                for watcher in self.watchers:
                    watcher.offer(view, data)
            await asyncio.sleep(view.rest)
