"""The control plane: every transition of agents, requests and leases. The caller passes the time in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import msgspec

from lattices.core.agents.models import (
    ANSWERS,
    OUTCOMES,
    Action,
    AgentInfo,
    AgentRequest,
    Answer,
    Card,
    Identity,
    State,
)
from lattices.core.agents.sessions import Session, Subscription
from lattices.core.agents.slots import Slots
from lattices.core.api import LatticesError
from lattices.core.api.wording import counted

DEBOUNCE = 0.25
MOST_AGENTS = 1000
MOST_REQUESTS = 64
MOST_METADATA = 32

#: Stands for the request of an agent that says only that it waits.
UNDESCRIBED = Card(kind="tool", tool="unknown", summary="It did not say what for. Its terminal shows the request.")


@dataclass(eq=False)
class Lease:
    """A launcher's hold on whichever session reports with its id. The session ends with its last lease."""

    id: str
    metadata: dict[str, str] = field(default_factory=dict)
    session: Session | None = None


@dataclass
class Preview:
    """A state drawn in place of the selected agent's, for trying a surface out."""

    state: State
    until: float


class ControlPlane:
    def __init__(self, new_id: Callable[[], str], ttl: float = 24 * 3600) -> None:
        #: How long an idle session with no lease and no request lasts, in seconds; 0 is for ever.
        self.ttl = ttl
        self.sessions: dict[Identity, Session] = {}
        self.selected: Session | None = None
        self.slots = Slots()
        self.leases: list[Lease] = []
        self.preview: Preview | None = None
        #: The subscription of each waiting request, oldest first.
        self.waiting: dict[str, Subscription] = {}
        #: Who has changed or ended. The caller empties it.
        self.touched: set[Identity] = set()
        self._new_id = new_id

    def report(
        self,
        identity: Identity,
        state: State,
        now: float,
        metadata: Mapping[str, str] | None = None,
        message: str | None = None,
    ) -> Session:
        session = self.join(identity, now, metadata)
        if state != session.reported or state in OUTCOMES:
            session.since = now
        session.reported, session.lapsed = state, False
        session.unasked = state == "waiting_for_approval" and not session.requests
        if state in ("success", "error", "running", "user_typing"):
            session.unread = state if state in OUTCOMES else None
            session.message = None
        session.message = message or session.message
        self._settle(session, now)
        return session

    def join(self, identity: Identity, now: float, metadata: Mapping[str, str] | None = None) -> Session:
        """Note that a session is alive, creating it if need be."""
        session = self.sessions.get(identity)
        merged = {**(session.metadata if session else {}), **(metadata or {})}
        if len(merged) > MOST_METADATA:
            raise LatticesError("too_large", f"An agent has {MOST_METADATA} metadata keys at most.", "Send fewer.")
        if not session:
            self._make_room()
            session = self.sessions[identity] = Session(identity, now, now)
            if len(self.sessions) == 1:
                self.selected = session
        session.active_at, session.metadata = now, merged
        self._seat(session)
        return session

    def end(self, identity: Identity) -> None:
        if not (session := self.sessions.pop(identity, None)):
            return
        for subscription in session.subscriptions:
            self._withdraw(subscription)
        for lease in self.leases:
            lease.session = None if lease.session is session else lease.session
        if self.selected is session:
            self.selected = None
        self.slots.vacate(session)
        self.touched.add(identity)
        if None in self.slots.seated and (heir := self.slots.next_in_line(self.sessions.values())):
            self._seat(heir)

    def select(self, session: Session) -> None:
        self._seat(session)
        if session.slot is None:
            message = f"{session.label} has no slot, and every agent that has one is waiting for approval."
            raise LatticesError("agent_in_overflow", message, "Answer one of them, or answer its request by id.")
        if self.selected:
            self.touched.add(self.selected.identity)
        self.selected = session
        self.see(session)

    def see(self, session: Session) -> None:
        session.unread = None
        self.touched.add(session.identity)

    def subscribe(self, subscription: Subscription, now: float, card: Card = UNDESCRIBED) -> None:
        """Take a subscription. A scoped one that offers an answer joins the queue, as `card`."""
        session = self.join(subscription.identity, now)
        if subscription.scoped and set(ANSWERS) & set(subscription.actions):
            if len(session.requests) >= MOST_REQUESTS:
                message = f"{session.label} already has {MOST_REQUESTS} requests waiting."
                raise LatticesError("too_many_requests", message, "Wait for an answer before asking again.")
            if not session.requests:
                session.since = now
            self._enqueue(session, subscription, card, now)
        session.subscriptions.append(subscription)
        self._settle(session, now)

    def unsubscribe(self, subscription: Subscription, now: float) -> None:
        session = self.sessions.get(subscription.identity)
        if session and subscription in session.subscriptions:
            session.unasked |= bool(subscription.request) and not subscription.scoped
            self._withdraw(subscription)
            session.subscriptions.remove(subscription)
            self._settle(session, now)

    def answer(self, request_id: str, answer: Answer) -> Subscription:
        """Take a request out of the queue. Returns the one subscription that must get the answer."""
        subscription = self.waiting.get(request_id)
        if not (subscription and (request := subscription.request)):
            message = f"Request {request_id[:40]!r} is not waiting: it was answered or withdrawn."
            raise LatticesError("request_not_found", message, "agents.list shows the waiting ones.")
        if answer.action not in request.actions:
            raise _unavailable(answer.action, request.label)
        asked = len(request.questions)
        if answer.action == "approve" and (len(answer.answers) != asked or not all(answer.answers)):
            message = f"The request has {counted(asked, 'question')}, and takes one answer for each."
            raise LatticesError("answers_required", message, "Give `answers`, in the order of the questions.")
        self._withdraw(subscription)
        self._consume(subscription)
        return subscription

    def act(self, session: Session, action: Action, now: float) -> Subscription:
        """Route Stop or Retry. Returns the one subscription that must get it."""
        if not (subscription := session.consumer(action)):
            raise _unavailable(action, session.label)
        self.debounce(session, action, now)
        self._consume(subscription)
        self.see(session)
        return subscription

    def debounce(self, session: Session, action: Action, now: float) -> None:
        """Refuse the second half of a double tap, which would otherwise answer a request that nobody has read."""
        if 0 <= now - session.pressed_at.get(action, -DEBOUNCE) < DEBOUNCE:
            raise LatticesError("too_soon", f"{action.title()} was pressed a moment ago.", "Look, then press again.")
        session.pressed_at[action] = now

    def lease(self, lease: Lease) -> None:
        self.leases.append(lease)

    def bind(self, lease: Lease, identity: Identity, now: float) -> Session:
        """Point a lease at a session. The session that it held before ends, unless another lease holds it."""
        if lease.session and lease.session.identity != identity:
            self._unbind(lease)
        session = self.join(identity, now, None if lease.session else lease.metadata)
        session.leases += not lease.session
        lease.session = session
        return session

    def release(self, lease: Lease) -> None:
        self.leases.remove(lease)
        self._unbind(lease)

    def tick(self, now: float) -> None:
        """End the holds, sessions and preview whose time has come."""
        if self.preview and self.preview.until <= now:
            self.preview = None
        for session in list(self.sessions.values()):
            if (until := session.held_until) is not None and until <= now:
                session.lapsed = True
                self.touched.add(session.identity)
            if (expiry := self._expiry(session)) is not None and expiry <= now:
                self.end(session.identity)

    def next_tick(self) -> float | None:
        """When `tick` will next have something to do."""
        times = [time for each in self.sessions.values() for time in (each.held_until, self._expiry(each))]
        times.append(self.preview.until if self.preview else None)
        return min((each for each in times if each is not None), default=None)

    def queue(self) -> list[AgentRequest]:
        return [each.request for each in self.waiting.values() if each.request]

    def describe(self, session: Session) -> AgentInfo:
        return AgentInfo(
            id=str(session.identity),
            backend=session.identity.backend,
            session_id=session.identity.session_id,
            label=session.label,
            state=session.state,
            since=session.since,
            slot=session.slot,
            accent=session.accent,
            selected=session is self.selected,
            leased=session.leases > 0,
            actions=session.actions(),
            requests=session.requests,
            unread=session.unread,
            message=session.message,
            can_focus=session.terminal is not None,
            can_reply=bool(session.pane) and session.state not in ("running", "waiting_for_approval"),
            pane=session.pane,
            metadata=session.metadata,
        )

    def _settle(self, session: Session, now: float) -> None:
        """Keep a standing subscriber's request in step with what its agent reports."""
        asks_itself = any(each.scoped and each.request for each in session.subscriptions)
        if asks_itself or session.reported != "waiting_for_approval":
            session.unasked = False
            for each in session.subscriptions:
                if not each.scoped:
                    self._withdraw(each)
        elif session.unasked and (standing := session.standing_answerer()):
            session.unasked = False
            self._enqueue(session, standing, UNDESCRIBED, now)
        self.touched.add(session.identity)

    def _enqueue(self, session: Session, subscription: Subscription, card: Card, now: float) -> None:
        card = msgspec.structs.replace(card, cwd=card.cwd or session.metadata.get("cwd"))
        subscription.request = AgentRequest(
            **msgspec.structs.asdict(card),
            id=subscription.request_id or self._new_id(),
            agent=str(session.identity),
            label=session.label,
            asked_at=now,
            actions=[each for each in ANSWERS if each in subscription.actions],
        )
        self.waiting[subscription.request.id] = subscription

    def _withdraw(self, subscription: Subscription) -> None:
        if subscription.request:
            del self.waiting[subscription.request.id]
            subscription.request = None

    def _consume(self, subscription: Subscription) -> None:
        if subscription.one_shot:
            self.sessions[subscription.identity].subscriptions.remove(subscription)
        self.touched.add(subscription.identity)

    def _seat(self, session: Session) -> None:
        displaced = self.slots.seat(session, self.selected)
        self.touched.update(each.identity for each in (session, displaced) if each)

    def _unbind(self, lease: Lease) -> None:
        if session := lease.session:
            lease.session = None
            session.leases -= 1
            if not session.leases:
                self.end(session.identity)

    def _expiry(self, session: Session) -> float | None:
        return session.active_at + self.ttl if self.ttl and not session.leases and not session.requests else None

    def _make_room(self) -> None:
        if len(self.sessions) < MOST_AGENTS:
            return
        idle = [each for each in self.sessions.values() if not each.leases and not each.subscriptions]
        if not idle:
            raise LatticesError("too_many_agents", f"There are {MOST_AGENTS} live agents.", "End some of them.")
        self.end(min(idle, key=lambda each: each.active_at).identity)


def _unavailable(action: Action, label: str) -> LatticesError:
    hint = "An agent's `actions` in agents.list are those that work now."
    return LatticesError("action_unavailable", f"Nothing would take {action.title()} for {label} now.", hint)
