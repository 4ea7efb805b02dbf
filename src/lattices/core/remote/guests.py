"""The connections of paired clients that hold grants: the gateway's and the decks'."""

import asyncio
import os
import time
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from lattices.core.api import Event, Events, LatticesError, Peer, Service, suggest
from lattices.core.api.events import EVENTS
from lattices.core.api.grants import Grant, Guest, is_grantable, table
from lattices.core.api.verbs import VERBS
from lattices.core.host.background import to_its_end
from lattices.core.remote.audit import Audit
from lattices.core.remote.devices import Device, Devices
from lattices.core.remote.invitations import Invitation, Invitations
from lattices.core.remote.rates import Rate

#: The kinds of device that hold a grant.
GATEWAY, DECK = "gateway", "deck"
MOST_ENTRIES = 200


class DeckChanged(Event):
    """A deck's action ran, or a grant or deck.json may have changed."""

    event: ClassVar[str] = "deck.changed"


def checked(entries: Sequence[str]) -> list[str]:
    """A grant as the person wrote it, with `none` for the empty one. Each entry must grant something."""
    words = [word for word in dict.fromkeys(" ".join(entries).replace(",", " ").split()) if word != "none"]
    if len(words) > MOST_ENTRIES:
        raise LatticesError("invalid_params", f"A grant may have {MOST_ENTRIES} entries.", "Use patterns.")
    for word in words:
        allows = Grant([word]).allows
        if any(allows(each.name, by_name_only=each.by_name_only) for each in VERBS.values()) or any(
            map(allows, EVENTS)
        ):
            continue
        if not is_grantable(word):
            raise LatticesError("invalid_params", f"{word[:100]} cannot be granted.", "Do it on this computer itself.")
        usual = f"Name a verb, an event, a pattern such as windows.*, or one of {', '.join(table().presets)}."
        hint = suggest(word, [*table().presets, *VERBS, *EVENTS], usual)
        raise LatticesError("invalid_params", f"{word[:100]!r} would grant nothing.", hint)
    return words


def revoked() -> LatticesError:
    hint = "Calls that were in flight may have run. Ask the person there for a new invitation."
    return LatticesError("revoked", "The host has revoked this client.", hint)


class Guests(Service):
    def __init__(self, devices: Devices, audit: Audit, events: Events) -> None:
        self._devices = devices
        self._audit = audit
        self._events = events
        self.invitations = {GATEWAY: Invitations(), DECK: Invitations()}
        #: Held from reading a grant to changing it.
        self.turn = asyncio.Lock()
        #: Told the device of each connection that has ended.
        self.on_leave: list[Callable[[str], None]] = []
        self._peers: dict[Peer, Guest] = {}
        #: Also those whose connection has ended while something that it began goes on.
        self._acting = weakref.WeakSet[Guest]()
        # What repeats is written once a minute, so that nobody can flush the log by reading or by being refused.
        self._repeats = Rate(1, 60)
        devices.watchers.append(self._cut_off)

    def invite(self, kind: str, seconds: float, grant: Sequence[str]) -> Invitation:
        """A deck's has a PIN. A gateway's has none, since its link must bring the key to pin."""
        entries = checked(grant)
        self._audit.note("invited", " ".join([f"{kind}:", *entries]))
        return self.invitations[kind].invite(time.time(), seconds, entries, typed=kind == DECK)

    def redeem(self, kind: str, code: str, address: str) -> Invitation:
        try:
            return self.invitations[kind].redeem(code, address, time.time())
        except LatticesError as error:
            raise self.turn_away(address, error) from None

    def cancel_invitations(self) -> None:
        for each in self.invitations.values():
            each.cancel()

    def present(self) -> set[str]:
        return {guest.device for guest in self._peers.values()}

    def connections(self, device: Device | None = None) -> int:
        return sum(not device or guest.device == device.id for guest in self._peers.values())

    def admit(self, peer: Peer, device: Device, address: str) -> None:
        """Bind a connection to a device's grant. Nothing may be awaited between finding the device and this."""
        note = partial(self._note, peer, device, address)

        def audit(name: str, allowed: bool, changes: bool) -> None:
            if name not in table().carriers:
                note("called" if allowed else "refused", name, always=changes)

        peer.guest = self._peers[peer] = Guest(device.id, device.name, Grant(device.grant), audit)
        self._acting.add(peer.guest)
        peer.surface, peer.cwd = f"{device.kind} ({device.name})", os.path.expanduser("~")
        peer.on_close.append(lambda: self._leave(peer))
        note("connected", "")

    def turn_away(self, address: str, why: LatticesError) -> LatticesError:
        if self._is_news(f"{address} {why.code}"):
            self._audit.note("turnedAway", why.code, address=address)
        return why

    async def pair(self, name: str, kind: str, address: str, grant: Sequence[str]) -> str:
        token = await self._devices.add(name, kind, address, grant)
        if device := await self._devices.holding(token, kind):
            self._audit.note("paired", " ".join(grant), device.id, device.name, address)
        return token

    async def regrant(self, device: Device, entries: Sequence[str]) -> None:
        """It holds for open connections from their next call, step or event."""
        await to_its_end(self._regrant(device, entries))

    async def _regrant(self, device: Device, entries: Sequence[str]) -> None:
        await self._devices.regrant(device, entries)
        self._enforce(device, Grant(entries))
        self._audit.note("granted", " ".join(entries), device.id, device.name)
        self._events.emit(DeckChanged())

    def _leave(self, peer: Peer) -> None:
        device = self._peers.pop(peer).device
        for left in self.on_leave:
            left(device)

    def _enforce(self, device: Device, grant: Grant) -> None:
        for guest in self._acting:
            if guest.device == device.id:
                guest.grant = grant

    def _note(self, peer: Peer, device: Device, address: str, what: str, detail: str, *, always: bool = False) -> None:
        if always or self._is_news(f"{device.id} {address} {what} {detail}"):
            self._audit.note(what, detail, device.id, device.name, address, peer.agent)

    def _is_news(self, key: str) -> bool:
        if news := not self._repeats.wait(key, now := time.monotonic()):
            self._repeats.count(key, now)
        return news

    def _cut_off(self, device: Device) -> None:
        self._enforce(device, Grant())
        for acting in [each for each in self._acting if each.device == device.id]:
            while acting.on_revoked:
                acting.on_revoked.pop()()
        for peer, guest in list(self._peers.items()):
            if guest.device == device.id:
                peer.hang_up(revoked())
        if device.kind in (GATEWAY, DECK):
            self._audit.note("revoked", "", device.id, device.name)
