"""Starting and stopping the gateway."""

import asyncio
import os
import sys
from pathlib import Path

import msgspec

from lattices.core.api import LatticesError, Model, Service, verb
from lattices.core.gateway.protocol import PORT, Listening
from lattices.core.host import programs
from lattices.core.link import home, pidlock
from lattices.core.link.messages import decode_message
from lattices.core.remote import addresses
from lattices.core.remote.devices import Devices
from lattices.core.remote.guests import GATEWAY, Guests
from lattices.core.web.site import Port

#: Importing aiohttp reads every certificate authority, which takes 45 ms. The gateway dials nobody.
_NO_AUTHORITIES = dict.fromkeys(("SSL_CERT_FILE", "SSL_CERT_DIR"), os.devnull)


class GatewayProcess(Service):
    """It outlives the daemon, which finds it again by its lock."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()

    @property
    def pid(self) -> int | None:
        return pidlock.holder(home.path("run", "gateway.lock"))

    async def listening(self) -> Listening | None:
        async with self._turn:
            return self._listening()

    async def start(self, address: str | None, port: int | None) -> None:
        async with self._turn:
            now = self._listening()
            address = addresses.private(address) if address else now.address if now else addresses.on_the_lan()
            port = port if port is not None else now.port if now else PORT
            if now and now.address == address and port in (0, now.port):
                return
            argv = [sys.executable, "-m", "lattices.core.gateway", address, str(port)]
            started = await programs.run(argv, os.environ | _NO_AUTHORITIES, timeout=60)
            if not started.output:
                message = f"The gateway did not start: {started.last_error}"
                raise LatticesError("cannot_start", message, "Run `lattices doctor`.")
            decode_message(started.output).unwrap()

    async def stop(self) -> None:
        async with self._turn:
            if pid := self.pid:
                await programs.end(pid)

    def _listening(self) -> Listening | None:
        if not self.pid:
            return None
        return msgspec.json.decode(Path(home.path("run", "gateway.json")).read_bytes(), type=Listening)


class GatewayStatus(Model):
    """`paired` and `connected` count its clients."""

    running: bool
    paired: int
    connected: int
    pid: int | None = None
    listening: Listening | None = None

    def __str__(self) -> str:
        if not (at := self.listening):
            return f"The gateway is off, with {self.paired} paired. `lattices gateway start` starts it."
        return (
            f"The gateway listens on {at.address}:{at.port}: {self.paired} paired, {self.connected} connected.\n"
            "`lattices gateway invite` lets another machine in."
        )


@verb("gateway.status", listing="rare")
async def status(process: GatewayProcess, devices: Devices, guests: Guests) -> GatewayStatus:
    """See whether the gateway runs, where, and how many machines are paired with it.

    $ lattices gateway status
    """
    paired = {each.id for each in await devices.all() if each.kind == GATEWAY}
    listening = await process.listening()
    return GatewayStatus(bool(listening), len(paired), len(paired & guests.present()), process.pid, listening)


@verb("gateway.start", changes=True, who="person", listing="rare")
async def start(
    process: GatewayProcess, devices: Devices, guests: Guests, address: str | None = None, port: Port | None = None
) -> GatewayStatus:
    """Listen for paired machines, over TLS. Nothing else starts the gateway, not even a reboot.

    address: A private IPv4 address of this computer, such as a VPN's; by default that of Wi-Fi or a cable.
    port: By default 9399. 0 picks a free one.

    $ lattices gateway start
    """
    await process.start(address, port)
    return await status(process, devices, guests)


@verb("gateway.stop", destructive=True, who="person", listing="rare")
async def stop(process: GatewayProcess, devices: Devices, guests: Guests) -> GatewayStatus:
    """End the gateway and its connections. Its clients stay paired.

    $ lattices gateway stop
    """
    guests.invitations[GATEWAY].cancel()
    await process.stop()
    return msgspec.structs.replace(await status(process, devices, guests), connected=0)
