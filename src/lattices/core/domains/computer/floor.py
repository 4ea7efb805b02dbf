"""Who has the floor on each desktop: its lease, those who wait for it, and those whom the person has stopped."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from lattices.core.api import Call, Event, Events, LatticesError, Model, Peer, Service
from lattices.core.desktop.hidden.registry import HiddenDesktops
from lattices.core.host.turns import Turns

Mode = Literal["background", "attention"]
Ending = Literal["released", "expired", "revoked"]
MOST_WAITING = 256
_INPUT_LAG = 0.5
#: Within the daemon, it wakes what must join a floor's `on_take` before the first lease.
TAKING = "computer.taking"


class LeaseInfo(Model):
    """A lease. `id` names it but, unlike its token, does not let anyone use it. `age` and `expiresIn` are seconds."""

    columns = "id agent task mode desktop caption age"

    id: str
    agent: str
    task: str
    mode: Mode
    age: int
    desktop: str | None = None
    caption: str | None = None
    expires_in: int | None = None


class LeaseChanged(Event):
    """A desktop's lease was taken, captioned, released or revoked, or it expired. One for a single call is quiet."""

    event: ClassVar[str] = "computer.leaseChanged"

    change: Literal["taken", "captioned"] | Ending
    lease: LeaseInfo


@dataclass(eq=False)
class Lease:
    floor: "Floor"
    peer: Peer
    #: What the holder calls itself. Its rights are those of `peer`.
    agent: str
    task: str
    mode: Mode = "background"
    #: Seconds that it lasts unused. With None it ends with its connection or, if implicit, its call.
    term: float | None = None
    implicit: bool = False
    caption: str | None = None
    ending: Ending | None = None
    outcome: str | None = None
    summary: str | None = None
    token: str = field(default_factory=lambda: secrets.token_hex(12))
    since: float = field(default_factory=time.monotonic)
    on_end: list[Callable[[], object]] = field(default_factory=list)
    _stops: list[asyncio.Timeout] = field(default_factory=list)
    _rested: float = 0

    @property
    def id(self) -> str:
        return self.token[:8]

    @property
    def at_work(self) -> bool:
        """Whether input that arrives now may be this holder's."""
        return bool(self._stops) or time.monotonic() - self._rested < _INPUT_LAG

    def info(self) -> LeaseInfo:
        left = self.floor.turns.seconds_left if self.floor.holder is self else None
        about = (self.id, self.agent, self.task, self.mode, int(time.monotonic() - self.since))
        return LeaseInfo(*about, self.floor.desktop or None, self.caption, None if left is None else round(left))

    def belongs_to(self, call: Call, token: str | None) -> bool:
        """An agent's command lines are separate connections, so a lease with a term knows it by name."""
        by_name = self.term is not None and call.agent is not None and call.agent == self.peer.agent
        return not self.implicit and (token == self.token or call.peer is self.peer or by_name)

    @contextlib.asynccontextmanager
    async def in_use(self) -> AsyncIterator[None]:
        """The body is cancelled when the lease ends. It does not expire meanwhile."""
        if self.ending:
            raise self._ended()
        try:
            async with asyncio.timeout(None) as stop:
                self._stops.append(stop)
                self._renew()
                try:
                    yield
                finally:
                    self._stops.remove(stop)
                    self._rested = time.monotonic()
                    self._renew()
        except TimeoutError:
            if stop.expired():
                raise self._ended() if self.ending else self.floor.persons_now() from None
            raise

    def end(self, ending: Ending) -> None:
        if self.ending:
            return
        self.ending = ending
        self.interrupt()
        self.floor.announce(ending, self)
        if ending != "expired":
            self.floor.turns.leave(self)
        while self.on_end:
            self.on_end.pop()()

    def interrupt(self) -> None:
        for stop in self._stops:
            if not stop.expired():
                stop.reschedule(0)

    def _renew(self) -> None:
        if self.term is not None and self.floor.holder is self:
            self.floor.turns.renew(None if self._stops else self.term)

    def _ended(self) -> LatticesError:
        if self.ending == "revoked":
            return revoked()
        return LatticesError("lease_ended", f"The lease was {self.ending} during the call.", "Take a new one.")


def revoked() -> LatticesError:
    hint = "Stop, and tell them where you got to. A new computer.lease asks for their approval."
    return LatticesError("lease_revoked", "The person stopped your work on this desktop.", hint)


class Floor:
    def __init__(self, desktop: str, events: Events) -> None:
        #: Empty for the person's own.
        self.desktop = desktop
        self.turns = Turns[Lease](lambda lease: lease.end("expired"))
        #: Agents that need the person's approval to act here again.
        self.stopped: set[str] = set()
        #: The latest holder. An agent without a lease is mostly between calls.
        self.latest: Lease | None = None
        self.taken_over = False
        #: Called with the agent that the person has stopped, or with None for all of them.
        self.on_stop: list[Callable[[str | None], None]] = []
        #: Called with every lease that is granted, also one for a single call.
        self.on_take: list[Callable[[Lease], None]] = []
        self._events = events

    @property
    def holder(self) -> Lease | None:
        return self.turns.queue.holder

    def announce(self, change: Literal["taken", "captioned"] | Ending, lease: Lease) -> None:
        if not lease.implicit or change in ("captioned", "revoked"):
            self._events.emit(LeaseChanged(change, lease.info()))

    def admit(self, call: Call) -> None:
        if call.agent and self.taken_over:
            raise self.persons_now()

    def persons_now(self) -> LatticesError:
        hint = "Wait until computer.status says that they have handed it back. Your lease is kept."
        return LatticesError("taken_over", f"The person has taken over the desktop {self.desktop}.", hint)

    def hand(self, *, to_person: bool) -> None:
        self.taken_over = to_person
        if to_person and self.holder and self.holder.peer.agent:
            self.holder.interrupt()
        for stopped in self.on_stop if to_person else ():
            stopped(None)

    async def take(self, call: Call, lease: Lease, patience: float) -> None:
        """Wait for the lease to be granted. The caller is told who is in the way."""
        if len(self.turns.queue.waiting) >= MOST_WAITING:
            patience = 0
        if (holder := self.holder) and patience:
            call.progress(f"Waiting for {holder.agent}: {holder.task}")
        if not await self.turns.take(lease, patience, lease.term):
            raise lease._ended() if lease.ending else self._held(call)
        if lease.ending:
            raise lease._ended()
        self.latest, lease.since = lease, time.monotonic()
        self._events.relay(TAKING, None)
        for taken in self.on_take:
            taken(lease)
        self.announce("taken", lease)

    def revoke(self, lease: Lease) -> None:
        """End a lease, and keep its agent from simply taking the next."""
        agent = lease.peer.agent
        if agent:
            self.stopped.add(agent)
            for stopped in self.on_stop:
                stopped(agent)
        for each in [*(each for each in self.turns.queue.waiting if agent and each.peer.agent == agent), lease]:
            each.end("revoked")

    def _held(self, call: Call) -> LatticesError:
        holder = self.holder
        who = f"{holder.agent} holds this desktop's lease, for: {holder.task}." if holder else "The lease was held."
        hint = "Wait longer with computer.lease, pass the lease's token if it is yours, or use a hidden desktop."
        if not call.agent:
            hint = "Give its token as --lease if it is yours, or end it with `lattices computer revoke`."
        return LatticesError("lease_held", who, hint, [holder.info()] if holder else [])


class Floors(Service):
    def __init__(self, events: Events, hidden: HiddenDesktops) -> None:
        hidden.on_close.append(self._forget)
        self._events = events
        self._floors: dict[str, Floor] = {}

    def of(self, desktop: str) -> Floor:
        if desktop not in self._floors:
            self._floors[desktop] = Floor(desktop, self._events)
        return self._floors[desktop]

    def all(self) -> list[Floor]:
        return list(self._floors.values())

    def holders(self) -> list[Lease]:
        return [floor.holder for floor in self._floors.values() if floor.holder]

    def waiting(self) -> list[Lease]:
        return [lease for floor in self._floors.values() for lease in floor.turns.queue.waiting]

    def _forget(self, desktop: str) -> None:
        """The desktop has closed. One that takes its name starts afresh."""
        if floor := self._floors.pop(desktop, None):
            for lease in [*floor.turns.queue.waiting, *filter(None, [floor.holder])]:
                lease.end("released")

    def busy(self) -> bool:
        return any(floor.holder or floor.taken_over for floor in self._floors.values())
