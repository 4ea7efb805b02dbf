"""What agents have asked of Lattices that only the person can allow."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import ClassVar

from lattices.core.api import Call, Event, Events, LatticesError, Model, Service, tie

#: The kind of question that lets another machine in.
PAIRING = "pairing"
MOST_PER_AGENT = 20
#: How long a question stays open. One from the CLI has no connection whose end would withdraw it.
OPEN_SECONDS = 24 * 3600
#: How long an answer waits to be collected: the keyboard is not to be taken hours after a yes.
ANSWERED_SECONDS = 600


class PendingApproval(Model):
    """A question for the person. `age` is in seconds."""

    id: str
    agent: str
    kind: str
    summary: str
    age: int


class ApprovalsChanged(Event):
    """An agent asked for the person's approval, or a question was answered or withdrawn."""

    event: ClassVar[str] = "approvals.changed"

    pending: list[PendingApproval]


@dataclass(eq=False)
class Approval:
    agent: str
    kind: str
    summary: str
    subject: str
    on_approve: Callable[[], Awaitable[object]] | None
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    asked: float = field(default_factory=time.monotonic)
    #: None until the person has answered.
    approved: bool | None = None
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    expiry: asyncio.TimerHandle | None = None
    untie: Callable[[], None] = lambda: None


class Approvals(Service):
    def __init__(self, events: Events) -> None:
        self._events = events
        self._items: dict[str, Approval] = {}
        #: Called after every change to `pending`.
        self.watchers: list[Callable[[], None]] = []

    def pending(self) -> list[PendingApproval]:
        """The open questions, oldest first."""
        now = time.monotonic()
        waiting = (each for each in self._items.values() if each.approved is None)
        return [
            PendingApproval(each.id, each.agent, each.kind, each.summary, int(now - each.asked)) for each in waiting
        ]

    def ask(
        self,
        call: Call,
        kind: str,
        summary: str,
        *,
        subject: str = "",
        on_approve: Callable[[], Awaitable[object]] | None = None,
    ) -> Approval:
        """Put a question to the person. Asking again about the same subject returns the same question.

        It outlives the call, so that the agent can come back for the answer, but not a lasting connection.
        """
        agent = call.outsider or "the person"
        own = [each for each in self._items.values() if each.agent == agent]
        if same := next((each for each in own if (each.kind, each.subject) == (kind, subject or summary)), None):
            return same
        if len(own) >= MOST_PER_AGENT:
            message = f"{agent} has {MOST_PER_AGENT} questions open with the person, which is the limit."
            raise LatticesError("too_many_requests", message, "Wait for their answers.")
        approval = Approval(agent, kind, summary, subject or summary, on_approve)
        self._items[approval.id] = approval
        if call.peer.surface != "cli":
            approval.untie = tie(lambda: self.withdraw(approval), call.peer.on_close)
        self._keep(approval)
        return approval

    async def outcome(self, approval: Approval, timeout: float) -> bool | None:
        """Wait for the answer, which counts once. None when there is none yet."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await approval.settled.wait()
        if approval.approved is None or approval.id not in self._items:
            return None
        self.withdraw(approval)
        return approval.approved

    async def answer(self, call: Call, id: str, approved: bool) -> PendingApproval:
        call.require_person("answer an agent's request")
        question = next((each for each in self.pending() if each.id == id), None)
        if not question:
            message = f"No request {id[:100]!r} is waiting: it was answered or withdrawn."
            raise LatticesError("request_not_found", message, "agents.list shows those that are.")
        approval = self._items[id]
        approval.approved = approved
        self._keep(approval)
        try:
            if approved and approval.on_approve:
                await approval.on_approve()
        finally:
            approval.settled.set()
            if approval.on_approve:
                self.withdraw(approval)
        return question

    def withdraw(self, approval: Approval) -> None:
        if self._items.pop(approval.id, None) and approval.expiry:
            approval.expiry.cancel()
            approval.untie()
            approval.settled.set()
            self._changed()

    def busy(self) -> bool:
        return bool(self._items)

    def _keep(self, approval: Approval) -> None:
        if approval.expiry:
            approval.expiry.cancel()
        seconds = OPEN_SECONDS if approval.approved is None else ANSWERED_SECONDS
        approval.expiry = asyncio.get_running_loop().call_later(seconds, self.withdraw, approval)
        self._changed()

    def _changed(self) -> None:
        self._events.emit(ApprovalsChanged(self.pending()))
        for watcher in self.watchers:
            watcher()
