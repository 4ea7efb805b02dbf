"""The control plane, with an exact clock."""

import itertools

import hypothesis
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from rig.clients import fails_with

from lattices import LatticesError
from lattices.core.agents.frame import ACTION_KEYS, draw
from lattices.core.agents.models import ANSWERS, Answer, Card, Identity
from lattices.core.agents.plane import MOST_AGENTS, MOST_REQUESTS, ControlPlane, Lease
from lattices.core.agents.sessions import Subscription
from lattices.core.agents.wording import STATE_WORDS

DAY = 24 * 3600
AGENTS = [Identity("bot", str(number)) for number in range(11)]
A, B = AGENTS[:2]


def new_plane():
    numbers = itertools.count()
    return ControlPlane(lambda: f"r{next(numbers)}")


@pytest.fixture
def plane():
    return new_plane()


def ask(plane, identity, now=0):
    subscription = Subscription(identity, ANSWERS, one_shot=True, scoped=True)
    plane.subscribe(subscription, now, Card(kind="command", tool="Bash", summary="ls"))
    return subscription


def frame_of(plane):
    return draw([plane.describe(each) for each in plane.slots.seated if each], len(plane.sessions) > 8)


def test_identities_stay_apart():
    assert len({str(Identity(*each)) for each in (("a:b", "c"), ("a", "b:c"), ("a%3Ab", "c"))}) == 3


def test_only_a_sole_session_selects_itself(plane):
    first = plane.report(A, "running", 0)
    ask(plane, B)
    assert plane.selected is first
    plane.end(A)
    assert plane.selected is None
    assert set(frame_of(plane).top) == {"off"}


def test_a_newcomer_displaces_the_stalest_that_is_neither_selected_nor_asking(plane):
    sessions = [plane.report(each, "running", now) for now, each in enumerate(AGENTS[:8])]
    ask(plane, B, 1)
    assert plane.report(AGENTS[8], "running", 9).slot == 2
    assert (sessions[2].slot, sessions[2].accent) == (None, None)
    assert frame_of(plane).top[4] == "system:overflow"


def test_a_freed_slot_goes_to_whoever_waits_for_approval(plane):
    for each in AGENTS[:9]:
        ask(plane, each)
    recent = plane.report(AGENTS[9], "running", 5)
    with fails_with("agent_in_overflow"):
        plane.select(recent)
    plane.end(AGENTS[3])
    assert (plane.sessions[AGENTS[8]].slot, recent.slot) == (3, None)


def test_an_accent_comes_back_unless_it_is_showing(plane):
    assert [plane.report(each, "running", 0).accent for each in (A, B)] == ["cyan", "magenta"]
    plane.end(A)
    plane.end(B)
    assert [plane.report(each, "running", 0).accent for each in (B, AGENTS[2], A)] == ["magenta", "cyan", "lime"]


def test_an_outcome_is_held_for_two_seconds_and_then_stays_unread(plane):
    plane.subscribe(Subscription(A, ("retry",)), 0)
    session = plane.report(A, "error", 10)
    assert plane.next_tick() == 12
    plane.tick(11.9)
    assert session.state == "error"
    plane.tick(12)
    assert (session.state, session.unread, session.actions()) == ("waiting_for_reply", "error", ["retry"])
    plane.select(session)
    assert frame_of(plane).grid[0][7] == "state:waiting_for_reply:summary"


def test_only_an_idle_session_without_a_lease_expires(plane):
    plane.report(A, "running", 0)
    lease = Lease("L")
    plane.lease(lease)
    plane.bind(lease, B, 0)
    request = ask(plane, AGENTS[2]).request
    plane.tick(DAY - 1)
    assert A in plane.sessions
    plane.tick(7 * DAY)
    assert list(plane.sessions) == [B, AGENTS[2]]
    assert plane.next_tick() is None
    assert plane.answer(request.id, Answer("approve")).identity == AGENTS[2]


def test_a_session_ends_with_its_last_lease(plane):
    one, two = Lease("1"), Lease("2")
    for each in (one, two):
        plane.lease(each)
        plane.bind(each, A, 0)
    plane.release(one)
    assert list(plane.sessions) == [A]
    plane.bind(two, B, 0)
    assert list(plane.sessions) == [B]
    plane.release(two)
    assert not plane.sessions


def test_a_double_tap_counts_once(plane):
    plane.subscribe(Subscription(A, ("stop",)), 0)
    session = plane.report(A, "running", 0)
    plane.act(session, "stop", 1)
    with fails_with("too_soon"):
        plane.act(session, "stop", 1.24)
    plane.act(session, "stop", 1.25)


def test_floods_are_bounded_and_spare_those_who_wait(plane):
    for _ in range(MOST_REQUESTS):
        ask(plane, A)
    with fails_with("too_many_requests"):
        ask(plane, A)
    for number in range(MOST_AGENTS + 5):
        plane.report(Identity("flood", str(number)), "running", number)
    assert (len(plane.sessions), len(plane.queue())) == (MOST_AGENTS, MOST_REQUESTS)


# Mostly a few agents, so that their steps meet, and now and then enough of them to overflow.
identities = st.sampled_from(AGENTS[:2]) | st.sampled_from(AGENTS)
picks = st.integers(0, 50)


class Interleavings(RuleBasedStateMachine):
    """Agents, launchers and surfaces that draw frames and press on them later, in any order."""

    def __init__(self):
        super().__init__()
        self.plane, self.now = new_plane(), 0.0
        #: The subscribers that would act on a delivery, by this test's own bookkeeping.
        self.listening = []
        self.asker = {}
        self.answered = set()
        self.gone = set()
        self.frames = []
        self.announced = {}

    @rule(identity=identities, state=st.sampled_from([*STATE_WORDS, "waiting_for_approval", "running"]))
    def report(self, identity, state):
        self.plane.report(identity, state, self.now)

    @rule()
    def crowd(self):
        for each in AGENTS:
            self.plane.join(each, self.now)

    @rule(identity=identities)
    def ask(self, identity):
        self.listening.append(ask(self.plane, identity, self.now))

    @rule(
        identity=identities,
        actions=st.sets(st.sampled_from(list(ACTION_KEYS)), min_size=1),
        flags=st.tuples(st.booleans(), st.booleans()),
    )
    def subscribe(self, identity, actions, flags):
        self.listening.append(Subscription(identity, tuple(sorted(actions)), *flags))
        self.plane.subscribe(self.listening[-1], self.now)

    @precondition(lambda self: self.listening)
    @rule(pick=picks)
    def disconnect(self, pick):
        self.plane.unsubscribe(self.listening.pop(pick % len(self.listening)), self.now)

    @rule(identity=identities)
    def end(self, identity):
        self.plane.end(identity)

    @rule(identity=identities, pick=picks)
    def bind(self, identity, pick):
        if pick % 2 or not self.plane.leases:
            self.plane.lease(Lease("L"))
        self.plane.bind(self.plane.leases[pick % len(self.plane.leases)], identity, self.now)

    @precondition(lambda self: self.plane.leases)
    @rule()
    def release(self):
        self.plane.release(self.plane.leases[0])

    @rule(seconds=st.sampled_from([0.1, 2, DAY]))
    def wait(self, seconds):
        self.now += seconds
        self.plane.tick(self.now)

    @rule(identity=identities)
    def select(self, identity):
        try:
            self.plane.select(self.plane.join(identity, self.now))
        except LatticesError as error:
            assert error.code == "agent_in_overflow"

    @precondition(lambda self: self.frames)
    @rule(pick=picks, action=st.sampled_from(ANSWERS))
    def press_on_an_old_frame(self, pick, action):
        frame = self.frames[-1 - pick % len(self.frames)]
        before = {each.id for each in self.plane.queue()}
        try:
            recipient = self.plane.answer(frame.request, Answer(action))
        except LatticesError:
            assert {each.id for each in self.plane.queue()} == before
        else:
            assert recipient is self.asker[frame.request]
            assert str(recipient.identity) == frame.agent
            assert before - {each.id for each in self.plane.queue()} == {frame.request}
            assert frame.request not in self.answered
            self.answered.add(frame.request)
            self.delivered(recipient, action)

    @rule(action=st.sampled_from(list(ACTION_KEYS)))
    def a_key_works_exactly_when_it_is_lit(self, action):
        self.now += 1
        frame = frame_of(self.plane)
        lit = frame.top[ACTION_KEYS[action]] != "off"
        try:
            if action in ANSWERS:
                recipient = self.plane.answer(frame.request or "", Answer(action))
                self.answered.add(frame.request)
            elif self.plane.selected:
                recipient = self.plane.act(self.plane.selected, action, self.now)
            else:
                recipient = None
        except LatticesError:
            recipient = None
        assert lit == bool(recipient)
        if recipient:
            assert str(recipient.identity) == frame.agent
            self.delivered(recipient, action)

    def delivered(self, recipient, action):
        assert recipient in self.listening
        assert action in recipient.actions
        if recipient.one_shot:
            self.listening.remove(recipient)

    @invariant()
    def the_queue_holds_only_what_can_be_answered_oldest_first(self):
        queue = self.plane.queue()
        for request in queue:
            (asker,) = [each for each in self.listening if each.request is request]
            assert self.asker.setdefault(request.id, asker) is asker
            assert self.plane.sessions[asker.identity].state == "waiting_for_approval"
        ids = {each.id for each in queue}
        assert ids.isdisjoint(self.answered | self.gone)
        self.gone = self.asker.keys() - ids
        assert [each.asked_at for each in queue] == sorted(each.asked_at for each in queue)
        if (frame := frame_of(self.plane)).request:
            self.frames.append(frame)

    @invariant()
    def every_lit_action_has_a_listener(self):
        for identity, session in self.plane.sessions.items():
            offered = {action for each in self.listening if each.identity == identity for action in each.actions}
            assert offered >= set(session.actions())

    @invariant()
    def every_visible_change_is_announced(self):
        now = {identity: self.plane.describe(each) for identity, each in self.plane.sessions.items()}
        assert {each for each in AGENTS if now.get(each) != self.announced.get(each)} <= self.plane.touched
        self.announced, self.plane.touched = now, set()

    @invariant()
    def slots_are_full_and_distinct(self):
        seated = [each for each in self.plane.sessions.values() if each.slot is not None]
        assert len({each.slot for each in seated}) == len({each.accent for each in seated}) == len(seated)
        assert len(seated) == min(8, len(self.plane.sessions))
        assert self.plane.selected in (None, *seated)


TestInterleavings = Interleavings.TestCase
TestInterleavings.settings = hypothesis.settings(max_examples=150, stateful_step_count=60)
