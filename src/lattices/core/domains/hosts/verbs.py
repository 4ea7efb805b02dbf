"""Seeing, adding and calling hosts."""

import asyncio
import time
from typing import Annotated, Any

import msgspec

from lattices.core.api import Call, LatticesError, Model, suggest, verb
from lattices.core.domains.hosts.abilities import Abilities, HostStatus
from lattices.core.domains.hosts.directory import AddedHost, Directory, checked
from lattices.core.domains.hosts.following import Followers
from lattices.core.domains.hosts.forwarding import PATIENCE, Forwarder, HostError, HostResults, within
from lattices.core.link.hello import LOCAL

_TO_ANSWER = 30
CommandPath = Annotated[str, msgspec.Meta(pattern=r"^[^\x00-\x1f-][^\x00-\x1f]*$", max_length=1000)]


class HostList(Model):
    when_none = "No hosts. `lattices hosts add NAME` adds any that ssh reaches."

    hosts: list[HostStatus]

    def parts(self) -> list[Model]:
        return list(self.hosts)


class HostRemoved(Model):
    name: str

    def __str__(self) -> str:
        return f"Removed {self.name}."


def _admit(call: Call, directory: Directory, names: list[str]) -> None:
    """An agent's tools do not open every machine that the person's keys do."""
    for name in set(names) - {*directory.known(), *(call.peer.host or "").split(",")}:
        call.require_person(f"reach {checked(name)}, which has not been added with hosts.add")


async def _ask(call: Call, directory: Directory, name: str) -> HostStatus:
    circuit = await directory.circuit(call.peer, name)
    found = msgspec.json.decode(await circuit.call("hosts.status", {}), type=HostStatus)
    began = time.perf_counter()
    await circuit.call("hosts.ping", {})
    found.round_trip_ms = round(1000 * (time.perf_counter() - began), 1)
    found.name, found.via, found.added = name, directory.host(name).kind, name in directory.known()
    return found


async def _status_of(call: Call, directory: Directory, name: str) -> HostStatus:
    via = directory.host(name).kind
    try:
        async with within(_TO_ANSWER, name):
            return await _ask(call, directory, name)
    except LatticesError as error:
        return HostStatus(name, via, False, [], name in directory.known(), error=HostError.of(error))


@verb("hosts.ping", listing="internal")
async def ping() -> Model:
    """Do nothing, so that the caller can time the way here."""
    return Model()


@verb("hosts.list")
async def list_hosts(call: Call, directory: Directory, followers: Followers) -> HostList:
    """See the other machines, and what each can do.

    They are those that were added or paired with, and those that are in use.

    $ lattices hosts list
    """
    names = sorted({*directory.known(), *followers.in_use()})
    return HostList(await asyncio.gather(*(_status_of(call, directory, each) for each in names)))


@verb("hosts.status", positional=("name",), listing="rare")
async def status(call: Call, directory: Directory, abilities: Abilities, name: str | None = None) -> HostStatus:
    """Check that a machine answers, and see its version, desktop and capabilities.

    name: A host; by default the one that your calls run on.

    $ lattices hosts status box
    """
    name = name or call.peer.host or LOCAL
    if name == LOCAL:
        return await abilities.here(call)
    if call.peer.guest:
        raise call.peer.guest.refusal("hosts.list")
    _admit(call, directory, [name])
    return await _status_of(call, directory, name)


@verb("hosts.add", changes=True, who="person", positional=("name",))
async def add(call: Call, directory: Directory, name: str, command: CommandPath | None = None) -> HostStatus:
    """Keep a machine that ssh reaches: its agents stay in your queue, and hosts.call goes to it.

    It must answer now. `--host NAME` needs no adding.

    name: What you would give ssh.
    command: Where `lattices` is on that machine, if a login there does not find it.

    $ lattices hosts add box
    $ lattices hosts add ci@build-3 --command /opt/lattices/bin/lattices
    """
    if checked(name) == LOCAL:
        raise LatticesError("invalid_host", f"{LOCAL!r} means this machine.", "Give the host another name for ssh.")
    before = directory.file.read().hosts.get(name)
    directory.store(name, AddedHost(command) if command else before or AddedHost())
    try:
        return await _ask(call, directory, name)
    except BaseException:
        directory.store(name, before)
        raise


@verb("hosts.remove", changes=True, who="person", positional=("name",))
async def remove(directory: Directory, followers: Followers, name: str) -> HostRemoved:
    """Stop following a machine, and close the connection to it. Nothing changes there.

    name: As hosts.list shows it.

    $ lattices hosts remove box
    """
    names = [*directory.known(), *followers.in_use()]
    if name not in names:
        hint = suggest(name, names, "hosts.list shows them.")
        raise LatticesError("host_not_found", f"{name[:100]!r} was not added, and is not in use.", hint)
    await directory.forget(name)
    await followers.stop(name)
    await directory.host(name).close()
    return HostRemoved(name)


@verb("hosts.call", destructive=True, positional=("method", "params"), listing="rare")
async def call_hosts(
    call: Call,
    directory: Directory,
    forwarder: Forwarder,
    method: str,
    params: dict[str, Any] | None = None,
    hosts: list[str] | None = None,
    timeout: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = PATIENCE,
) -> HostResults:
    """Run one verb on several machines at once, and get a result or an error for each.

    method: The verb, such as windows.list.
    params: Its parameters. A file to write gets each host's name added to its own.
    hosts: By default all that were added or paired with. An agent can name no others.
    timeout: Seconds to wait for each host.

    $ lattices hosts call desktop.list
    $ lattices hosts call capture.screenshot '{"path": "desk.png"}' --hosts box --hosts lab
    """
    names = directory.known() if hosts is None else hosts
    _admit(call, directory, names)
    return await forwarder.fan_out(call, names, method, params or {}, timeout)
