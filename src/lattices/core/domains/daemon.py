"""The daemon itself."""

import asyncio
import contextlib
import os
import time

from lattices import __version__
from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.api.lifetime import Lifetime
from lattices.core.api.services import Services
from lattices.core.desktop.hidden.registry import HiddenDesktops
from lattices.core.domains import helpers
from lattices.core.domains.helpers import HelperStatus
from lattices.core.host.supervisor import HELPERS
from lattices.core.link import home


class DaemonStatus(Model):
    """The daemon. `agent` names the caller, unless it is the person."""

    pid: int
    version: str
    home: str
    uptime: int
    clients: int
    helpers: dict[str, HelperStatus]
    agent: str | None = None


class Stopped(Model):
    pid: int

    def __str__(self) -> str:
        return "Stopped."


@verb("daemon.status", listing="rare")
async def status(call: Call, lifetime: Lifetime) -> DaemonStatus:
    """Check the daemon: its process, version and helpers, and who it takes you for.

    $ lattices daemon status
    """
    uptime = round(time.monotonic() - lifetime.started)
    running = {name: HelperStatus.of(each) for name, each in HELPERS.items()}
    return DaemonStatus(os.getpid(), __version__, home.path(), uptime, lifetime.connections, running, call.agent)


@verb("daemon.stop", destructive=True, who="person")
async def stop(services: Services, lifetime: Lifetime, hidden: HiddenDesktops, all: bool = False) -> Stopped:
    """End the daemon. Windows and sessions stay, and the next call starts it again.

    all: Also end the helpers and the gateway, close every hidden desktop with its apps, and stop serving the web page.

    $ lattices daemon stop
    $ lattices daemon stop --all
    """
    if all:
        from lattices.core.domains.gateway.serving import GatewayProcess
        from lattices.core.web.site import Site

        with contextlib.suppress(LatticesError):  # a web.json that cannot be read serves nothing
            await services.get(Site).stop_serving()
        await services.get(GatewayProcess).stop()
        await helpers.stop(services)
        await asyncio.gather(*(hidden.shut(each.name) for each in hidden.with_reserved()))
    lifetime.ending.set()
    return Stopped(os.getpid())
