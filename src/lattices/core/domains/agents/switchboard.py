"""The control plane at work: its clock, its timer, the delivery of answers, and word of what changed."""

import asyncio
import contextlib
import logging
import secrets
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from typing import Annotated, Any, ClassVar
from weakref import WeakKeyDictionary

import msgspec

from lattices.core.agents.frame import PadFrame, draw
from lattices.core.agents.models import ANSWERS, Action, AgentInfo, AgentRequest, Answer, Card, Identity
from lattices.core.agents.plane import UNDESCRIBED, ControlPlane
from lattices.core.agents.sessions import Session, Subscription
from lattices.core.api import Event, Events, LatticesError, suggest
from lattices.core.api.services import Resident
from lattices.core.domains.agents.decisions import Decision, Decisions, Outcome
from lattices.core.host.background import Background
from lattices.core.host.settings import Setting, Settings

log = logging.getLogger(__name__)

FORGET_AFTER = Setting[float](
    "agents.forgetAfterHours",
    Annotated[float, msgspec.Meta(ge=0, le=10_000)],
    24,
    "How long a silent agent that no launcher holds stays listed. 0 keeps it.",
)

#: Takes an action to its agent. One that takes a while is awaited, and may fail.
Consumer = Callable[[Answer], Awaitable[None] | None]
#: Runs a verb about an agent of another machine there.
Relay = Callable[[str, dict[str, object]], Awaitable[msgspec.Raw]]


class AgentsChanged(Event):
    """Agents joined, changed or ended. `waiting` counts the requests in the queue."""

    event: ClassVar[str] = "agents.changed"

    changed: list[AgentInfo]
    ended: list[str]
    waiting: int


class AgentAsked(Event):
    """A request joined the queue."""

    event: ClassVar[str] = "agents.requested"

    request: AgentRequest


class RequestEnded(Event):
    """A request left the queue."""

    event: ClassVar[str] = "agents.resolved"

    decision: Decision


class Switchboard(Resident):
    """A surface reads `agents`, `queue` and `frame`, joins `watchers`, and calls `answer`, `act`, `press` or `select`.

    An agent's adapter changes the plane inside `changing`.
    """

    resumes_from = (Decisions.file,)

    def __init__(self, events: Events, decisions: Decisions, settings: Settings) -> None:
        self.plane = ControlPlane(lambda: "r" + secrets.token_hex(5))
        #: Called once for each turn of the event loop in which something changed.
        self.watchers: list[Callable[[AgentsChanged], None]] = []
        self.relays: dict[Identity, Relay] = {}
        self._events = events
        self._decisions = decisions
        self._settings = settings
        self._consumers: WeakKeyDictionary[Subscription, Consumer] = WeakKeyDictionary()
        #: Each agent as it was last announced.
        self._described: dict[Identity, AgentInfo] = {}
        self._queued: dict[str, AgentRequest] = {}
        self._asks: dict[str, asyncio.Future[Decision]] = {}
        self._unrecorded: list[Decision] = []
        self._stored_accents: dict[str, str] = {}
        self._chores = Background()
        self._announcing: asyncio.Handle | None = None
        self._timer: asyncio.TimerHandle | None = None

    async def resume(self) -> None:
        self._stored_accents = await self._decisions.accents()
        self.plane.slots.remembered |= self._stored_accents

    def busy(self) -> bool:
        return bool(self.plane.waiting)

    async def close(self) -> None:
        for request in list(self.plane.waiting.keys() & self._queued.keys()):
            self.withdraw(request)
        await self._flush()

    def agents(self) -> list[AgentInfo]:
        """In the order of their slots, with overflow last."""
        overflow = [each for each in self.plane.sessions.values() if each.slot is None]
        return [self._current(each) for each in (*self.plane.slots.seated, *overflow) if each]

    def queue(self) -> list[AgentRequest]:
        """Oldest first."""
        return self.plane.queue()

    def frame(self) -> PadFrame:
        plane = self.plane
        seated = [self._current(each) for each in plane.slots.seated if each]
        return draw(seated, len(plane.sessions) > len(seated), plane.preview.state if plane.preview else None)

    def find(self, name: str) -> Session:
        """The session with this id, or else the only one with this label, session id or number on the pad."""
        sessions = self.plane.sessions.values()
        found = [each for each in sessions if str(each.identity) == name] or [
            each
            for each in sessions
            if name in (each.label, each.identity.session_id) or (each.slot is not None and name == str(each.slot + 1))
        ]
        if len(found) > 1:
            candidates = [{"id": str(each.identity), "label": each.label} for each in found[:20]]
            raise LatticesError("ambiguous_target", f"{name[:100]!r} fits several agents.", "Give an id.", candidates)
        if not found:
            hint = suggest(name, [each.label for each in sessions], "agents.list shows them.")
            raise LatticesError("agent_not_found", f"There is no agent {name[:100]!r}.", hint)
        return found[0]

    def select(self, agent: str) -> AgentInfo:
        session = self.find(agent)
        with self.changing():
            self.plane.select(session)
        return self.plane.describe(session)

    async def answer(self, request: str, answer: Answer, by: str) -> Decision:
        """Approve or reject exactly this request. `by` names the surface or device, for the history."""
        with self.changing() as now:
            subscription = self.plane.answer(request, answer)
            decision = self._conclude(
                request, "approved" if answer.action == "approve" else "rejected", now, by, answer
            )
        try:
            await self._deliver(subscription, answer)
        except LatticesError:
            await self._flush()
            await self._decisions.retract(decision)
            raise
        return decision

    async def act(self, agent: str, action: Action) -> None:
        """Stop or retry an agent's turn."""
        with self.changing() as now:
            subscription = self.plane.act(self.find(agent), action, now)
        await self._deliver(subscription, Answer(action))

    async def press(self, action: Action, agent: str | None, request: str | None, by: str) -> None:
        """A key of a pad's top rail, with the `agent` and `request` of the frame that it was drawn in."""
        if self.plane.preview or not agent or (action in ANSWERS and not request):
            raise LatticesError("action_unavailable", f"{action.title()} is not lit.", "Select an agent that needs it.")
        if request and action in ANSWERS:
            self.plane.debounce(self.find(agent), action, time.time())
            await self.answer(request, Answer(action), by)
        else:
            await self.act(agent, action)

    @contextlib.contextmanager
    def changing(self) -> Iterator[float]:
        """Gives the time for a change to the plane, and afterwards tells everyone of it."""
        self.plane.ttl = 3600 * self._settings.get_or_default(FORGET_AFTER)
        try:
            yield time.time()
        finally:
            self._announcing = self._announcing or asyncio.get_running_loop().call_soon(self._announce)

    def subscribe(self, subscription: Subscription, consumer: Consumer, card: Card = UNDESCRIBED) -> None:
        self._consumers[subscription] = consumer
        with self.changing() as now:
            self.plane.subscribe(subscription, now, card)
        if subscription.request:
            self._note(subscription.request)

    def unsubscribe(self, subscription: Subscription) -> None:
        with self.changing() as now:
            self.plane.unsubscribe(subscription, now)

    def ask(self, identity: Identity, card: Card) -> tuple[AgentRequest, asyncio.Future[Decision]]:
        """Queue a request. The future tells how it ended, and cancelling it withdraws the request."""
        subscription = Subscription(identity, ANSWERS, one_shot=True, scoped=True)
        self.subscribe(subscription, lambda answer: None, card)
        assert subscription.request
        ended = self._asks[subscription.request.id] = asyncio.Future[Decision]()
        ended.add_done_callback(lambda _: self.unsubscribe(subscription))
        return subscription.request, ended

    def withdraw(self, request: str, outcome: Outcome = "withdrawn") -> None:
        """End a request with no answer."""
        if subscription := self.plane.waiting.get(request):
            self.unsubscribe(subscription)
            self._conclude(request, outcome, time.time())

    async def history(self, limit: int, agent: str | None = None) -> list[Decision]:
        await self._flush()
        return await self._decisions.newest(limit, agent)

    def chore(self, work: Coroutine[Any, Any, object]) -> None:
        """Do something on the side, such that its failure harms no answer."""

        async def attempt() -> None:
            try:
                await work
            except (LatticesError, OSError) as error:
                log.warning("%s", error)

        self._chores.start(attempt())

    def _current(self, session: Session) -> AgentInfo:
        touched = session.identity in self.plane.touched
        return self.plane.describe(session) if touched else self._described[session.identity]

    async def _deliver(self, subscription: Subscription, answer: Answer) -> None:
        if working := self._consumers[subscription](answer):
            await working

    def _note(self, request: AgentRequest) -> None:
        if request.id not in self._queued:
            self._queued[request.id] = request
            self._events.emit(AgentAsked(request))

    def _conclude(
        self, request: str, outcome: Outcome, now: float, by: str | None = None, answer: Answer | None = None
    ) -> Decision:
        decision = Decision.of(self._queued.pop(request), outcome, now, by, answer)
        if (ended := self._asks.pop(request, None)) and not ended.done():
            ended.set_result(decision)
        self._unrecorded.append(decision)
        self._events.emit(RequestEnded(decision))
        return decision

    def _announce(self) -> None:
        self._announcing = None
        plane, now = self.plane, time.time()
        for request in [each for each in self._queued if each not in plane.waiting]:
            self._conclude(request, "withdrawn", now)
        for waiting in plane.queue():
            self._note(waiting)
        touched, plane.touched = plane.touched, set()
        changed = {each: plane.describe(plane.sessions[each]) for each in touched if each in plane.sessions}
        self._described |= changed
        for each in (ended := touched - changed.keys()):
            self._described.pop(each, None)
        change = AgentsChanged(list(changed.values()), list(map(str, ended)), len(plane.waiting))
        self._events.emit(change)
        for watcher in list(self.watchers):
            watcher(change)
        self._store()
        self._set_timer(now)

    def _store(self) -> None:
        if self._unrecorded:
            self.chore(self._decisions.record(self._unrecorded))
            self._unrecorded = []
        if self.plane.slots.remembered != self._stored_accents:
            self._stored_accents = dict(self.plane.slots.remembered)
            self.chore(self._decisions.remember(list(self._stored_accents.items())))

    async def _flush(self) -> None:
        self._store()
        await self._chores.finished()

    def _set_timer(self, now: float) -> None:
        if self._timer:
            self._timer.cancel()
        due = self.plane.next_tick()
        self._timer = None if due is None else asyncio.get_running_loop().call_later(due - now, self._tick)

    def _tick(self) -> None:
        with self.changing() as now:
            self.plane.tick(now)
