"""From a host's name to a connection: one for each caller, over a link that stays warm."""

import asyncio
import re
from collections.abc import Callable
from typing import Any, Literal

from lattices.core.api import LatticesError, Model, Peer, Service, tie
from lattices.core.api.events import EVENTS
from lattices.core.api.services import Services
from lattices.core.host import configs, edits
from lattices.core.host.background import Background
from lattices.core.host.configs import ConfigFile
from lattices.core.host.files import write_atomically
from lattices.core.host.login import Login
from lattices.core.host.settings import Setting, Settings
from lattices.core.link import home
from lattices.core.link.frames import FOLLOWER
from lattices.core.remote.circuits import Circuit
from lattices.core.remote.hosts import HOST_KINDS, Host
from lattices.core.remote.ssh import SshHost

SSH_CONFIG = Setting[str]("hosts.sshConfig", str, "", "A config file for ssh to read in place of ~/.ssh/config.")

#: Seconds that a link stays open after its last connection has ended.
WARM_FOR = 600
# Nothing that ssh could take for an option, or that a ProxyCommand's shell would interpret.
_NAME = re.compile(r"(\w[\w.-]{0,99}@){0,2}\w[\w.:-]{0,199}", re.ASCII)
#: The caller's browser settings that name no file, and so mean the same on another machine.
_TRAVELS = re.compile(r"ACTION_BROWSER_(?!.*(DIR|ROOT|APP|PATH)$)\w+")


class AddedHost(Model):
    #: Where `lattices` is on the host, if a login there does not find it.
    command: str | None = None


class HostsFile(Model, omit_defaults=False):
    version: Literal[1] = 1
    hosts: dict[str, AddedHost] = {}


configs.publish("hosts", HostsFile)


def checked(name: str) -> str:
    if not _NAME.fullmatch(name):
        hint = "Give what you would give ssh: a Host of your ssh config, a machine's name, or user@name."
        raise LatticesError("invalid_host", f"{name[:100]!r} is not a host's name.", hint)
    return name


def greeting_of(peer: Peer) -> dict[str, Any]:
    """What a host learns of a caller. An agent stays an agent there."""
    env = {name: value for name, value in peer.env.items() if _TRAVELS.fullmatch(name)}
    return {"surface": peer.surface, "agent": peer.agent, "env": env}


class Directory(Service):
    def __init__(self, services: Services, settings: Settings, login: Login) -> None:
        self.file = ConfigFile(home.path("hosts.json"), HostsFile)
        #: Told of each connection that has been made: whose it is, and to which host.
        self.on_reached: list[Callable[[Peer, str], None]] = []
        self._kinds = [services.get(each) for each in HOST_KINDS.under()]
        self._settings = settings
        self._login = login
        self._by_ssh: dict[str, SshHost] = {}
        self._circuits: dict[tuple[Peer, str], Circuit] = {}
        self._cooling: dict[str, asyncio.Task[None]] = {}
        self._chores = Background()

    def known(self) -> list[str]:
        """The hosts that the person has added or paired with."""
        return sorted({*self.file.read().hosts, *(name for kind in self._kinds for name in kind.names())})

    def store(self, name: str, added: AddedHost | None) -> None:
        """Add a host to the file, or with None take it out. The person's comments stay."""
        path, written = self.file.path, self.file.read().hosts
        if twin := next((each for each in written if each != name and each.casefold() == name.casefold()), None):
            raise LatticesError("invalid_host", f"{twin} has been added.", "Spell it that way, or remove it first.")
        content = configs.read_bytes(path) or edits.NEW_FILE
        write_atomically(path, edits.with_value(path, content, ["hosts", name], added))

    async def forget(self, name: str) -> None:
        self.store(name, None)
        for kind in self._kinds:
            await kind.forget(name)

    def callers(self, name: str) -> list[Peer]:
        return [peer for peer, host in self._circuits if host == name and self._open(peer, host)]

    def host(self, name: str) -> Host:
        for kind in self._kinds:
            if found := kind.host(name):
                return found
        if checked(name) not in self._by_ssh:
            self._by_ssh[name] = SshHost(name, self._login, lambda: self._ssh_setup(name))
        return self._by_ssh[name]

    async def circuit(self, peer: Peer, name: str) -> Circuit:
        """The caller's own connection to a host. It ends when the caller's connection to us does."""
        if circuit := self._open(peer, name):
            return circuit
        made = await self.host(name).connect(greeting_of(peer), peer.env)
        if circuit := self._open(peer, name):  # another of its calls was quicker
            made.close()
            return circuit
        self._circuits[peer, name] = made
        if peer.host == name or peer.surface == FOLLOWER:  # any other would take them for this machine's
            made.listener = lambda event, data: peer.notify(event, data) if event in EVENTS else None
        untie = tie(made.close, peer.on_close)
        if peer.gone:
            made.close()
        self._chores.start(self._see_out(peer, name, made, untie))
        for tell in self.on_reached:
            tell(peer, name)
        return made

    async def release(self, name: str) -> None:
        """Close the link to a host, unless somebody is connected through it."""
        if not self.callers(name):
            await self.host(name).close()

    def busy(self) -> bool:
        """Only a caller that stays connected can hold a lease that would end."""
        return any(peer.pid for peer, _ in self._circuits)

    async def close(self) -> None:
        await asyncio.gather(*(each.close() for each in self._by_ssh.values()))

    def _open(self, peer: Peer, name: str) -> Circuit | None:
        circuit = self._circuits.get((peer, name))
        return circuit if circuit and not circuit.ended.is_set() else None

    async def _see_out(self, peer: Peer, name: str, circuit: Circuit, untie: Callable[[], None]) -> None:
        await circuit.ended.wait()
        untie()
        if self._circuits.get((peer, name)) is circuit:
            del self._circuits[peer, name]
        if earlier := self._cooling.get(name):
            earlier.cancel()
        self._cooling[name] = asyncio.create_task(self._cool(name))

    async def _cool(self, name: str) -> None:
        await asyncio.sleep(WARM_FOR)
        del self._cooling[name]
        await self.release(name)

    def _ssh_setup(self, name: str) -> tuple[str, str | None]:
        return self._settings.get(SSH_CONFIG), self.file.read().hosts.get(name, AddedHost()).command
