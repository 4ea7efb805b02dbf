"""This machine as a client: pairing with another's gateway, which makes that a host."""

import asyncio
import contextlib
import importlib
import re
import socket
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec

from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.api.grants import Grant
from lattices.core.domains.hosts.directory import Directory, checked
from lattices.core.gateway.protocol import Knock, Listening, Pin
from lattices.core.host.configs import ConfigFile
from lattices.core.link import home
from lattices.core.link.frames import FOLLOWER
from lattices.core.link.hello import LOCAL
from lattices.core.remote.circuits import Circuit
from lattices.core.remote.hosts import Host, HostKind

if TYPE_CHECKING:
    from lattices.core.gateway.client import Wire

#: Opening one takes three round trips, in which a script can run that many commands.
_MOST_SPARES = 3
_LINK = re.compile(r"lattices://([\w.-]{1,253}):([1-9]\d{0,4})/([\w-]{1,200})/([0-9a-f]{64})", re.ASCII)


async def _load_client() -> None:
    await asyncio.to_thread(importlib.import_module, "lattices.core.gateway.client")


class GatewayHost(Host):
    """It keeps connections open ahead of need, so that a new caller does not wait for TLS."""

    kind = "gateway"

    def __init__(self, name: str, pin: Pin) -> None:
        super().__init__(name)
        self.pin = pin
        self._spares: list[asyncio.Task[Wire | None]] = []
        self._circuits: list[Circuit] = []

    async def connect(self, greeting: dict[str, Any], env: Mapping[str, str]) -> Circuit:
        if greeting.get("surface") == FOLLOWER:
            await self._require_agents()
        wanted, wire = max(1, len(self._spares)), None
        while self._spares and (not wire or wire.circuit.ended.is_set()):
            wanted += not self._spares[0].done()
            wire = await self._spares.pop(0)
        if not wire or wire.circuit.ended.is_set():
            wire = await self._dial()
        while len(self._spares) < min(wanted, _MOST_SPARES):
            self._spares.append(asyncio.create_task(self._dial_ahead()))
        return wire.greeted(greeting)

    async def close(self) -> None:
        while self._spares:
            await self._spares.pop()
        while self._circuits:
            self._circuits.pop().close()

    async def _require_agents(self) -> None:
        """Without spending a spare connection on a refusal, as would happen after every command."""
        newest = await asyncio.shield(self._spares[-1]) if self._spares else None
        if newest and not newest.circuit.ended.is_set() and not Grant(newest.grant).allows("agents.list"):
            raise LatticesError("not_granted", f"{self.name} has not granted agents.list.")

    async def _dial(self) -> "Wire":
        await _load_client()
        from lattices.core.gateway.client import Wire

        wire = await Wire.open(self.name, self.pin)
        self._circuits = [wire.circuit, *(each for each in self._circuits if not each.ended.is_set())]
        return wire

    async def _dial_ahead(self) -> "Wire | None":
        try:
            return await self._dial()
        except LatticesError:  # the caller who needs it will meet that, and be told
            return None


class Pins(Model, omit_defaults=False):
    version: Literal[1] = 1
    hosts: dict[str, Pin] = {}


class PairedHosts(HostKind):
    def __init__(self) -> None:
        self._file = ConfigFile(home.path("gateways.json"), Pins)
        self._hosts: dict[str, GatewayHost] = {}

    def names(self) -> list[str]:
        return list(self._file.read().hosts)

    def host(self, name: str) -> Host | None:
        if not (pin := self._file.read().hosts.get(name)):
            return None
        if name not in self._hosts:
            self._hosts[name] = GatewayHost(name, pin)
        self._hosts[name].pin = pin
        return self._hosts[name]

    async def forget(self, name: str) -> None:
        if name in self.names():
            await self.keep(name, None)

    async def keep(self, name: str, pin: Pin | None) -> None:
        """Connections made with an earlier pin end."""
        async with self._file.writing:
            pins = {key: each for key, each in (self._file.read().hosts | {name: pin}).items() if each}
            await self._file.replace(Pins(hosts=pins))
        if old := self._hosts.pop(name, None):
            await old.close()


class HostPaired(Model):
    """`key` is the pinned SHA-256 of the host's certificate."""

    host: str
    grant: list[str]
    key: str

    def __str__(self) -> str:
        grant = ", ".join(self.grant) or "none"
        return f"Paired with {self.host}, with the grant {grant}.\nTry: lattices --host {self.host} windows list"


@verb("hosts.pair", changes=True, who="person", positional=("name", "link"), listing="rare")
async def pair(
    call: Call,
    hosts: PairedHosts,
    directory: Directory,
    name: str,
    link: str,
    known_as: Annotated[str, msgspec.Meta(max_length=60)] | None = None,
) -> HostPaired:
    """Pair with another machine's gateway, and pin its key. It waits until the person there approves.

    name: What to call it after --host.
    link: From `lattices gateway invite` on that machine.
    known_as: What that machine is to call this one; by default its hostname.

    $ lattices hosts pair box lattices://192.168.1.20:9399/CODE/KEY
    """
    if checked(name) == LOCAL:
        raise LatticesError("invalid_host", f"{LOCAL!r} means this machine.", "Choose another name.")
    hosts.names()  # a file that cannot be read must fail before the invitation is spent
    if not (parts := _LINK.fullmatch(link.strip())):
        hint = "Copy the whole link that `lattices gateway invite` prints."
        raise LatticesError("invalid_params", "That is not a gateway's invitation, or it is cut short.", hint)
    at = Listening(parts[1], int(parts[2]), parts[4])
    await _load_client()
    from lattices.core.gateway.client import knock

    call.progress(f"Waiting for {name}. Unless the link was approved beforehand, run there: lattices gateway approve")
    paired = await knock(name, at, Knock(parts[3], known_as or socket.gethostname()))
    await hosts.keep(name, Pin(at.address, at.port, at.key, paired.token))
    with contextlib.suppress(LatticesError):  # once it has been reached, its agents are followed
        await directory.circuit(call.peer, name)
    return HostPaired(name, paired.grant, at.key)
