"""What agents report and ask, and what the person answers."""

from typing import Annotated, Literal, NamedTuple

import msgspec

from lattices.core.api import Model

State = Literal["running", "waiting_for_reply", "user_typing", "waiting_for_approval", "success", "error", "cancelled"]
Action = Literal["approve", "reject", "retry", "stop"]
Kind = Literal["command", "edit", "question", "plan", "tool", "attention", "trust"]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]

ANSWERS: tuple[Action, ...] = ("approve", "reject")
#: The states in which a turn ends.
OUTCOMES: tuple[State, ...] = ("success", "error", "cancelled")


class Identity(NamedTuple):
    backend: str
    session_id: str

    def __str__(self) -> str:
        """The agent's id. Escaping keeps `a:b`, `c` apart from `a`, `b:c`."""
        return f"{self.backend.replace('%', '%25').replace(':', '%3A')}:{self.session_id}"


class QuestionOption(Model):
    label: str
    description: str = ""


class Question(Model):
    """One of an agent's questions. Its answer is an option's label, several joined by commas, or free text."""

    question: str
    options: list[QuestionOption] = []
    header: str = ""
    multi_select: bool = False


class Card(Model, kw_only=True):
    """What an agent asks, whole. `summary` is the command itself, or else one line; `details` is the rest."""

    kind: Kind
    tool: str
    summary: str
    description: str | None = None
    command: str | None = None
    path: str | None = None
    diff: str | None = None
    plan: str | None = None
    questions: list[Question] = []
    details: str | None = None
    cwd: str | None = None


class AgentRequest(Card, kw_only=True):
    """A request that waits for the person. It never changes, and its id is never used again.

    `summary` is the whole command, or else one line. `agent` is the asker's id, `askedAt` is in seconds
    since 1970, and `actions` are the answers that the asker takes.
    """

    id: str
    agent: str
    label: str
    asked_at: float
    actions: list[Action]


class Answer(Model):
    """What a press delivers. `answers` has one entry for each question of the request."""

    action: Action
    reason: str | None = None
    answers: list[str] = []


class AgentInfo(Model):
    """One agent's session. `actions`, `canFocus` and `canReply` say what would work now.

    `unread` is how its last turn ended, until the person has seen that, and `message` is its last word.
    `slot` counts from 0 on the pad, and is null in overflow. `since` is when it entered its state.
    """

    id: str
    backend: str
    session_id: str
    label: str
    state: State
    since: float
    slot: int | None
    accent: str | None
    selected: bool
    leased: bool
    actions: list[Action]
    requests: list[AgentRequest]
    unread: State | None = None
    message: str | None = None
    can_focus: bool = False
    can_reply: bool = False
    pane: str | None = None
    #: Such as cwd and model.
    metadata: dict[str, str] = {}

    @property
    def shown(self) -> State:
        """The state to draw: an outcome outlasts its hold while nobody has seen it."""
        return self.unread if self.unread and self.state == "waiting_for_reply" else self.state
