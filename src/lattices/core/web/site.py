"""Whether the page is served, and where. It loads the server only when asked, and resumes after a restart."""

import asyncio
import importlib
import logging
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from lattices.core.api import Events, LatticesError
from lattices.core.api.router import Router
from lattices.core.api.services import Resident
from lattices.core.host.configs import ConfigFile
from lattices.core.link import home
from lattices.core.remote.addresses import private
from lattices.core.remote.certificates import identity
from lattices.core.remote.devices import Device, Devices
from lattices.core.web.feed import Feed
from lattices.core.web.protocol import PadChanged

if TYPE_CHECKING:
    from lattices.core.web.door import Door

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
Port = Annotated[int, msgspec.Meta(ge=0, le=65_535)]


class Plan(msgspec.Struct, rename="camel"):
    """web.json. The ports outlast a close, since a browser keeps its token by address and port."""

    version: Literal[1] = 1
    serving: bool = False
    port: Port = 8765
    lan_address: str | None = None
    lan_port: Port = 8766
    #: The origin at which a reverse proxy offers the loopback port.
    proxy: str | None = None


class Site(Resident):
    resumes_from = ("web.json",)

    def __init__(self, router: Router, events: Events, devices: Devices) -> None:
        self.local: Door | None = None
        self.lan: Door | None = None
        #: Why the page did not come back after a restart.
        self.problem: str | None = None
        self.feed = Feed(router, events)
        #: Held while the doors change.
        self.turn = asyncio.Lock()
        self._router = router
        self._events = events
        self._file = ConfigFile(home.path("web.json"), Plan)
        devices.watchers.append(self._cut_off)

    @property
    def plan(self) -> Plan:
        return msgspec.structs.replace(self._file.read())

    @property
    def phone_url(self) -> str | None:
        if self.local and self.local.proxy:
            return f"{self.local.proxy}/"
        return self.lan.url if self.lan else None

    async def follow(self, plan: Plan) -> None:
        """Listen as the plan says and remember it, or fail with nothing changed."""
        opened: list[Door] = []
        try:
            local = lan = None
            if plan.serving:
                local = await self._door(self.local, LOOPBACK, plan.port, opened, secure=False)
                plan.port = local.port
            if plan.serving and plan.lan_address:
                lan = await self._door(self.lan, private(plan.lan_address), plan.lan_port, opened, secure=True)
                plan.lan_port = lan.port
            if plan != self.plan:
                await self._file.replace(plan)
        except BaseException:
            for door in opened:
                door.close()
            raise
        if local:
            local.stand_behind(plan.proxy)
        self._keep(local, lan)

    async def stop_serving(self) -> None:
        """Stop listening, in this daemon and the next."""
        async with self.turn:
            await self.follow(msgspec.structs.replace(self.plan, serving=False, lan_address=None, proxy=None))

    async def resume(self) -> None:
        """Listen again where the last daemon did. The LAN address may have gone, and loopback still works then."""
        async with self.turn:
            try:
                if (plan := self.plan).serving:
                    self.local = await self._door(None, LOOPBACK, plan.port, [], secure=False)
                    self.local.stand_behind(plan.proxy)
                    await self.follow(plan)
            except LatticesError as error:
                self.problem = str(error)
                log.warning("The web page did not resume: %s", error)

    async def close(self) -> None:
        self._keep(None, None)

    async def _door(self, old: "Door | None", host: str, port: int, opened: "list[Door]", *, secure: bool) -> "Door":
        if old and old.host == host and port in (0, old.port):
            return old
        await asyncio.to_thread(importlib.import_module, "lattices.core.web.door")
        from lattices.core.web.door import Door

        tls = await identity(host) if secure else None
        opened.append(Door(host, port, tls, self._router, self.feed))
        return opened[-1]

    def _keep(self, local: "Door | None", lan: "Door | None") -> None:
        for door in (self.local, self.lan):
            if door and door not in (local, lan):
                door.close()
        self.local, self.lan, self.problem = local, lan, None
        self._events.emit(PadChanged())

    def _cut_off(self, device: Device) -> None:
        for watcher in self.feed.watchers:
            if watcher.device.id == device.id:
                watcher.drop()
        self._events.emit(PadChanged())
