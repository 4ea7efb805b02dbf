"""One agent's session, and those who listen for it."""

import posixpath
from dataclasses import dataclass, field

from lattices.core.agents.models import ANSWERS, OUTCOMES, Action, AgentRequest, Identity, State

#: How long an outcome is the state, in seconds, before it turns into waiting_for_reply.
HOLD = 2.0

_VALID_IN: dict[Action, tuple[State, ...]] = {"stop": ("running",), "retry": ("error", "cancelled")}


@dataclass(eq=False)
class Subscription:
    """A promise to consume actions for one agent."""

    identity: Identity
    actions: tuple[Action, ...]
    one_shot: bool = False
    #: Made for one request. A standing subscription gets a request whenever its agent reports that it waits.
    scoped: bool = False
    request: AgentRequest | None = None
    #: The id that its request must have, when the asker has already told somebody of one.
    request_id: str | None = None


@dataclass(eq=False)
class Session:
    identity: Identity
    active_at: float
    since: float
    reported: State = "waiting_for_reply"
    #: The reported outcome is past its hold.
    lapsed: bool = False
    #: It has reported that it waits for approval, and no request stands for that yet.
    unasked: bool = False
    unread: State | None = None
    message: str | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    #: The pid of a process in its terminal.
    terminal: int | None = None
    #: Its tmux pane, while keys sent there would reach it.
    pane: str | None = None
    slot: int | None = None
    accent: str | None = None
    leases: int = 0
    subscriptions: list[Subscription] = field(default_factory=list)
    pressed_at: dict[Action, float] = field(default_factory=dict)

    @property
    def label(self) -> str:
        folder = posixpath.basename(self.metadata.get("cwd", "").rstrip("/"))
        return self.metadata.get("label") or folder or self.identity.session_id[:8]

    @property
    def requests(self) -> list[AgentRequest]:
        return [each.request for each in self.subscriptions if each.request]

    @property
    def state(self) -> State:
        if self.requests:
            return "waiting_for_approval"
        return "waiting_for_reply" if self.lapsed else self.reported

    @property
    def held_until(self) -> float | None:
        return self.since + HOLD if self.reported in OUTCOMES and not self.lapsed else None

    def consumer(self, action: Action) -> Subscription | None:
        """Who would get Stop or Retry now. Retry outlasts the hold: the turn has failed until another begins."""
        if self.requests or self.reported not in _VALID_IN.get(action, ()):
            return None
        offering = [each for each in self.subscriptions if action in each.actions]
        return min(offering, key=lambda each: not each.scoped, default=None)

    def actions(self) -> list[Action]:
        if requests := self.requests:
            return requests[0].actions
        return [action for action in _VALID_IN if self.consumer(action)]

    def standing_answerer(self) -> Subscription | None:
        return next((each for each in self.subscriptions if not each.scoped and set(ANSWERS) & set(each.actions)), None)
