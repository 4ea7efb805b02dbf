"""Paired machines and decks: their grants, revoking them, and what they have done."""

import asyncio
from collections.abc import Sequence

from lattices.core.api import Count, LatticesError, Model, verb
from lattices.core.api.events import EVENTS
from lattices.core.api.grants import Grant, table
from lattices.core.api.verbs import VERBS
from lattices.core.domains.pad.pairing import Revoked
from lattices.core.remote.audit import Audit, AuditEntry
from lattices.core.remote.devices import Device, Devices
from lattices.core.remote.guests import DECK, GATEWAY, Guests, checked


class GrantedClient(Model):
    """`kind` is gateway or deck."""

    columns = "id name kind address connections last_seen grant"

    id: str
    name: str
    kind: str
    address: str
    connections: int
    last_seen: str
    grant: list[str]


class ClientList(Model):
    when_none = "Nothing is paired. `lattices gateway invite` lets a machine in, and `lattices deck pair` a tablet."

    clients: list[GrantedClient]


class Granted(Model):
    """`verbs` and `events` are what the grant comes to today."""

    id: str
    name: str
    grant: list[str]
    verbs: list[str]
    events: list[str]

    def __str__(self) -> str:
        comes_to = f"{len(self.verbs)} verbs and {len(self.events)} events; --json names them"
        return f"{self.name} has the grant {', '.join(self.grant) or 'none'} ({comes_to})."


class PresetInfo(Model):
    columns = "name about"

    name: str
    about: str
    verbs: list[str]
    events: list[str]


class GrantPresets(Model):
    presets: list[PresetInfo]


class AuditLog(Model):
    when_none = "Nothing has been recorded."

    entries: list[AuditEntry]


def _comes_to(entries: Sequence[str]) -> tuple[list[str], list[str]]:
    allows = Grant(entries).allows
    verbs = sorted(name for name, each in VERBS.items() if allows(name, by_name_only=each.by_name_only))
    return verbs, sorted(filter(allows, EVENTS))


async def _holders(devices: Devices) -> list[Device]:
    return [each for each in await devices.all() if each.kind in (GATEWAY, DECK)]


@verb("gateway.clients", who="person", listing="rare")
async def clients(devices: Devices, guests: Guests) -> ClientList:
    """See the paired machines and decks, and their grants.

    $ lattices gateway clients
    """
    return ClientList(
        [
            GrantedClient(it.id, it.name, it.kind, it.address, guests.connections(it), it.last_seen, it.grant)
            for it in await _holders(devices)
        ]
    )


@verb("gateway.presets", listing="rare")
async def presets() -> GrantPresets:
    """See the named sets of verbs and events that a grant can be made of.

    $ lattices gateway presets
    """
    return GrantPresets([PresetInfo(name, each.about, *_comes_to([name])) for name, each in table().presets.items()])


@verb("gateway.grant", changes=True, who="person", positional=("client", "grant"), listing="rare")
async def set_grant(
    devices: Devices,
    guests: Guests,
    client: str,
    grant: list[str] | None = None,
    add: list[str] | None = None,
    remove: list[str] | None = None,
) -> Granted:
    """See or change what a paired machine or deck may call and hear. It holds for open connections at once.

    client: Its id or name.
    grant: Presets, verbs, events or patterns such as windows.*, in place of what it had; or none.
    add: Entries to add.
    remove: Entries to take out.

    $ lattices gateway grant laptop --add see
    $ lattices gateway grant laptop read arrange
    """
    async with guests.turn:
        device = await devices.named(client)
        if device.kind not in (GATEWAY, DECK):
            message = f"{device.name} is paired with the agents' page, which has no grants."
            raise LatticesError("invalid_params", message, "gateway.clients shows those that have.")
        entries = list(dict.fromkeys([*(device.grant if grant is None else checked(grant)), *checked(add or [])]))
        for word in " ".join(remove or []).replace(",", " ").split():
            if word not in entries:
                hint = f"Its entries are {', '.join(entries) or 'none'}. To keep part of one, give a whole new grant."
                raise LatticesError("invalid_params", f"{word[:100]!r} is no entry of that grant.", hint)
            entries.remove(word)
        if entries != device.grant:
            await guests.regrant(device, entries)
    return Granted(device.id, device.name, entries, *_comes_to(entries))


@verb("gateway.revoke", destructive=True, who="person", positional=("client",), listing="rare")
async def revoke(devices: Devices, guests: Guests, client: str | None = None, all: bool = False) -> Revoked:
    """Unpair a machine or deck. Its connections are cut, and its calls in flight are cancelled.

    client: Its id or name.
    all: Every machine and deck, and their open invitations.

    $ lattices gateway revoke laptop
    """
    if all == bool(client):
        raise LatticesError("invalid_params", "It is unclear what to revoke.", "Name a client, or give --all.")
    if all:
        guests.cancel_invitations()
    chosen = [await devices.named(client)] if client else await _holders(devices)
    await devices.revoke(chosen)
    return Revoked(chosen)


@verb("gateway.audit", who="person", positional=("client",), listing="rare")
async def read_audit(audit: Audit, client: str | None = None, limit: Count = 50) -> AuditLog:
    """See who paired, connected, called what and was refused, oldest first.

    client: Only this id or name.
    limit: How many of the latest entries.

    $ lattices gateway audit --limit 20
    """
    return AuditLog(await asyncio.to_thread(audit.latest, limit, client))
