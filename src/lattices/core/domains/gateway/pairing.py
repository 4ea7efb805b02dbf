"""Pairing a machine with the gateway: an invitation, its use, and the person's answer."""

from typing import Annotated

import msgspec

from lattices import __version__
from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.domains.approvals import PAIRING, Approvals, PendingApproval
from lattices.core.domains.gateway.serving import GatewayProcess
from lattices.core.gateway import protocol
from lattices.core.gateway.protocol import PAIRING_SECONDS, Paired, Welcome
from lattices.core.host.settings import Setting, Settings
from lattices.core.remote.devices import Devices, tidy
from lattices.core.remote.guests import GATEWAY, Guests, revoked

CALLS_PER_SECOND = Setting(
    "gateway.callsPerSecond",
    Annotated[int, msgspec.Meta(ge=1, le=100_000)],
    2000,
    "How many messages one client may send through the gateway in a second.",
)
LINK_TIMEOUT = Setting(
    "gateway.linkTimeout",
    Annotated[int, msgspec.Meta(ge=2, le=600)],
    15,
    "Seconds of silence after which a gateway connection counts as cut, and what it held is let go.",
)


class GatewayInvitation(Model):
    """`link` holds the address, a code that works once, and the key that the client will pin."""

    link: str
    grant: list[str]
    expires_at: float
    approved: bool

    def __str__(self) -> str:
        then = "" if self.approved else "\nThen let it in from here: lattices gateway approve"
        return (
            f"On the other machine, within {PAIRING_SECONDS // 60} minutes, and with a name of your choice:\n\n"
            f"  lattices hosts pair NAME {self.link}\n\nIts grant will be: {', '.join(self.grant) or 'none'}.{then}"
        )


class PairingAnswered(Model):
    approved: bool
    request: PendingApproval

    def __str__(self) -> str:
        return f"{'Approved' if self.approved else 'Rejected'}: {self.request.summary}"


@verb("gateway.invite", changes=True, who="person", listing="rare")
async def invite(
    process: GatewayProcess, guests: Guests, grant: list[str] | None = None, approve: bool = False
) -> GatewayInvitation:
    """Get a link with which one machine can pair, within five minutes. Any earlier link ends.

    grant: Presets, verbs, events or patterns; by default read, which has no pixels, terminal text or input.
    approve: Let in whoever uses the link, without asking again.

    $ lattices gateway invite
    $ lattices gateway invite --grant read,arrange,see --approve
    """
    if not (at := await process.listening()):
        raise LatticesError("gateway_off", "The gateway is not running.", "Run `lattices gateway start`.")
    invitation = guests.invite(GATEWAY, PAIRING_SECONDS, ["read"] if grant is None else grant)
    invitation.approved = approve
    link = f"lattices://{at.address}:{at.port}/{invitation.code}/{at.key}"
    return GatewayInvitation(link, list(invitation.grant), invitation.expires_at, approve)


async def _answer(call: Call, approvals: Approvals, request: str | None, approved: bool) -> PairingAnswered:
    waiting = [each for each in approvals.pending() if each.kind == PAIRING and request in (None, each.id)]
    if not waiting:
        hint = "Run `lattices hosts pair` on the other machine first; it waits for this."
        raise LatticesError("request_not_found", "No machine is waiting to pair.", hint)
    if len(waiting) > 1:
        choices = [{"id": each.id, "summary": each.summary} for each in waiting]
        raise LatticesError("ambiguous_target", "Several machines are waiting to pair.", "Give an id.", choices)
    return PairingAnswered(approved, await approvals.answer(call, waiting[0].id, approved))


@verb("gateway.approve", changes=True, who="person", positional=("request",), listing="rare")
async def approve(call: Call, approvals: Approvals, request: str | None = None) -> PairingAnswered:
    """Let in the machine that has used an invitation. Its request is also in the agents' queue.

    request: Its id, when several wait.

    $ lattices gateway approve
    """
    return await _answer(call, approvals, request, approved=True)


@verb("gateway.reject", changes=True, who="person", positional=("request",), listing="rare")
async def reject(call: Call, approvals: Approvals, request: str | None = None) -> PairingAnswered:
    """Turn away the machine that has used an invitation.

    request: Its id, when several wait.

    $ lattices gateway reject
    """
    return await _answer(call, approvals, request, approved=False)


@verb("gateway.knock", who="person", listing="internal")
async def knock(call: Call, approvals: Approvals, guests: Guests, code: str, address: str, name: str = "") -> Paired:
    """Use an invitation, and wait for the person."""
    invitation = guests.redeem(GATEWAY, code, address)
    name, grant = tidy(name) or address, list(invitation.grant)
    if not invitation.approved:
        call.peer.agent = GATEWAY  # who the queue says is asking
        summary = f"Pair the machine at {address}, with the grant {', '.join(grant) or 'none'}. It calls itself {name}."
        answer = await approvals.outcome(approvals.ask(call, PAIRING, summary, subject=code), PAIRING_SECONDS)
        if not answer:
            said = "Nobody on the host answered in time." if answer is None else "The person on the host said no."
            raise guests.turn_away(address, LatticesError("pairing_rejected", said, "Ask for a new invitation."))
    return Paired(await guests.pair(name, GATEWAY, address, grant), grant)


@verb("gateway.enter", who="person", listing="internal")
async def enter(call: Call, devices: Devices, guests: Guests, settings: Settings, token: str, address: str) -> Welcome:
    """Make this connection a client's, for good."""
    if device := await devices.holding(token, GATEWAY):
        await devices.saw(device, address)
    if not (device := await devices.holding(token, GATEWAY)):  # it may have been revoked meanwhile
        hint = "Run `lattices gateway invite` on the host."
        unpaired = LatticesError("unpaired", "This machine is not paired with the host.", hint)
        raise guests.turn_away(address, revoked() if await devices.was_revoked(token) else unpaired)
    everyone, own = guests.connections(), guests.connections(device)
    if own >= protocol.MOST_FROM_ONE or everyone >= protocol.MOST_CONNECTIONS:
        most = f"{protocol.MOST_FROM_ONE} connections from one client, and {protocol.MOST_CONNECTIONS} in all"
        raise guests.turn_away(address, LatticesError("too_many_connections", f"The host takes {most}.", "Close one."))
    limits = settings.get(CALLS_PER_SECOND), settings.get(LINK_TIMEOUT)
    guests.admit(call.peer, device, address)
    return Welcome(protocol.VERSION, __version__, device.id, device.grant, *limits)
