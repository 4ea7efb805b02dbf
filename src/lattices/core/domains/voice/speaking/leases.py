"""Holding the speaker, so that nobody else is heard in between."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

import msgspec

from lattices.core.api import Call, LatticesError, Model, Peer, Service, tie
from lattices.core.api.services import Services
from lattices.core.desktop.scene import readable
from lattices.core.domains.computer.floor import MOST_WAITING
from lattices.core.domains.computer.sharing import PATIENCE, Line, Seconds
from lattices.core.domains.voice.declaring import voice_verb
from lattices.core.domains.voice.helper import Voice
from lattices.core.host.turns import Turns
from lattices.core.remote.tethers import tether_of

_CLI_TERM = 120


class SpeakerHolder(Model):
    """Who holds the speaker. `expiresIn` is set when the lease ends after that many unused seconds."""

    agent: str
    task: str | None = None
    expires_in: int | None = None


class SpeakerLeased(Model):
    """`lease` is its token. `expiresIn` is set when it ends after that many unused seconds, not with the connection."""

    lease: str
    expires_in: int | None = None

    def __str__(self) -> str:
        advice = "Give it as --lease to `lattices voice say`, and then to `lattices voice release`."
        return f"{self.lease}\n{advice}\nIt expires after {self.expires_in} seconds unused."


class SpeakerReleased(Model):
    released: bool

    def __str__(self) -> str:
        return "Released." if self.released else "No lease was held."


@dataclass(eq=False)
class _Lease:
    peer: Peer
    agent: str
    task: str | None
    term: float | None
    token: str = field(default_factory=lambda: secrets.token_hex(12))
    untie: Callable[[], None] = lambda: None


class SpeakerLeases(Service):
    def __init__(self) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self._turns = Turns[_Lease](lambda lease: self.on_change())

    @property
    def holder(self) -> SpeakerHolder | None:
        lease, left = self._turns.queue.holder, self._turns.seconds_left
        return SpeakerHolder(lease.agent, lease.task, None if left is None else round(left)) if lease else None

    def busy(self) -> bool:
        return self._turns.queue.holder is not None

    def held_by(self, call: Call, token: str | None) -> _Lease | None:
        """The caller's lease, whose term starts again. An agent's command lines share one by the agent's name."""
        if lease := self._turns.queue.holder:
            by_name = lease.term is not None and call.agent is not None and call.agent == lease.peer.agent
            if token == lease.token or call.peer is lease.peer or by_name:
                self.renew()
                return lease
        return None

    def renew(self) -> None:
        if lease := self._turns.queue.holder:
            self._turns.renew(lease.term)

    def admit(self, call: Call, token: str | None) -> None:
        """While it is held, only its holder and the person say what the speaker does."""
        if self.holder and not self.held_by(call, token) and call.agent:
            raise self._held()

    async def take(self, call: Call, lease: _Lease, patience: float) -> None:
        if len(self._turns.queue.waiting) >= MOST_WAITING:
            patience = 0
        if self.holder and patience:
            call.progress(f"Waiting for {self.holder.agent}, who holds the speaker")
        if not await self._turns.take(lease, patience, lease.term):
            raise self._held()
        if lease.term is None:
            lease.untie = tie(lambda: self.end(lease), call.peer.on_close)
        self.on_change()

    def end(self, lease: _Lease | None = None) -> bool:
        """End this lease, or whichever is held."""
        holder = self._turns.queue.holder
        if not holder or lease not in (None, holder):
            return False
        holder.untie()
        self._turns.leave(holder)
        self.on_change()
        return True

    def _held(self) -> LatticesError:
        holder = self.holder
        who = f"{holder.agent} holds the speaker" if holder else "The speaker was held"
        hint = "Wait longer with voice.lease. What you say meanwhile is queued. The person can `voice release --force`."
        task = f", for: {holder.task}" if holder and holder.task else ""
        return LatticesError("lease_held", f"{who}{task}.", hint, [holder] if holder else [])


def _tie_to_link(leased: SpeakerLeased, call: Call, services: Services) -> None:
    """A lease with a term outlives its connection, but not another machine's link or pairing."""
    endings = [call.peer.guest.on_revoked] if call.peer.guest else []
    if tether := tether_of(call.peer, services):
        endings.append(tether.on_close)
    if endings:
        services.get(Voice).release_with(leased.lease, endings)


@voice_verb("voice.lease", positional=("agent", "task"), lasting=True, then=_tie_to_link)
async def take(
    call: Call,
    leases: SpeakerLeases,
    agent: Line | None = None,
    task: Line | None = None,
    wait: Seconds | bool = PATIENCE,
    ttl: Annotated[float, msgspec.Meta(gt=0, le=86_400)] | None = None,
) -> SpeakerLeased:
    """Hold the speaker so that other agents do not talk over you. It ends with your connection.

    What others say meanwhile waits in the queue. Whatever is being said already is finished first.

    agent: Your name, for the person and for those who wait.
    task: What you will talk about.
    wait: Seconds to wait in line.
    ttl: End after this many unused seconds instead; 120 from the CLI.

    $ lattices voice lease reviewer "The review's findings"
    """
    if not (lease := leases.held_by(call, None)):
        term = ttl or (_CLI_TERM if call.peer.surface == "cli" else None)
        lease = _Lease(call.peer, readable(agent or call.agent or "the person"), task and readable(task), term)
        await leases.take(call, lease, PATIENCE if wait is True else wait)
    return SpeakerLeased(lease.token, None if lease.term is None else round(lease.term))


@voice_verb("voice.release", positional=("lease",))
async def release(call: Call, leases: SpeakerLeases, lease: str | None = None, force: bool = False) -> SpeakerReleased:
    """Give the speaker back. What you have queued is still said first.

    lease: A CLI lease's token.
    force: End whoever's lease it is. The person's alone.

    $ lattices voice release --force
    """
    if force:
        call.require_person("end another's lease")
    return SpeakerReleased(bool(force or leases.held_by(call, lease)) and leases.end())
