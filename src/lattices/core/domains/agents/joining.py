"""An agent's side: any program reports its state, asks the person, and listens for Stop and Retry."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import msgspec

from lattices.core.agents.models import Answer, Card, Identity, Name, Question, QuestionOption, State
from lattices.core.agents.sessions import Session, Subscription
from lattices.core.api import Call, Derived, LatticesError, Model, verb
from lattices.core.domains.agents.answering import OneAgent, Words
from lattices.core.domains.agents.decisions import Decision
from lattices.core.domains.agents.hooks import Harnesses
from lattices.core.domains.agents.own_requests import OWN_BACKEND
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.agents.terminal import shell_behind

Page = Annotated[str, msgspec.Meta(min_length=1, max_length=200_000)]
Seconds = Annotated[float, msgspec.Meta(gt=0, le=7 * 24 * 3600)]


def _spoken_for(call: Call, board: Switchboard, harnesses: Harnesses, identity: Identity) -> Identity:
    """A harness speaks through its hooks, so that no agent relabels another, asks in its name or ends its requests."""
    if identity.backend == OWN_BACKEND:
        raise LatticesError("invalid_params", f"The backend {OWN_BACKEND!r} is Lattices' own.", "Choose another.")
    if identity in harnesses.sessions or identity in board.relays:
        call.require_person(f"speak for {identity}, which reports for itself")
        call.refuse_guest(f"speak for {identity}, which reports for itself")
    return identity


@dataclass
class Caller(Derived):
    board: Switchboard
    identity: Identity
    metadata: dict[str, str]
    pid: int | None

    @classmethod
    async def provide(
        cls,
        call: Call,
        board: Switchboard,
        harnesses: Harnesses,
        session_id: Name,
        backend: Name = "sdk",
        label: Name | None = None,
    ) -> Self:
        """The agent that a call speaks for.

        session_id: Tells this run of the agent from others.
        backend: The kind of agent.
        label: What the person sees; the working folder's name by default.
        """
        metadata = {"label": label, "cwd": call.peer.cwd}
        given = {key: value for key, value in metadata.items() if value}
        return cls(board, _spoken_for(call, board, harnesses, Identity(backend, session_id)), given, call.peer.pid)

    def report(self, state: State | None, message: str | None = None) -> Session:
        with self.board.changing() as now:
            session = self.board.plane.join(self.identity, now, self.metadata)
            session.terminal = session.terminal or shell_behind(self.pid)
            return self.board.plane.report(self.identity, state, now, message=message) if state else session


class Pressed(Model):
    """What the person pressed; null when the time ran out."""

    action: Literal["stop", "retry"] | None

    def __str__(self) -> str:
        return self.action or ""


class Left(Model):
    agent: str


@verb("agents.report", changes=True, positional=("sessionId", "state"), listing="rare")
async def report(board: Switchboard, caller: Caller, state: State, message: Words | None = None) -> OneAgent:
    """Show your own agent's state to the person. The first report joins it.

    state: What it is doing, or how its turn ended.
    message: Its last word, such as a result or an error.

    $ lattices agents report nightly running --label "Nightly build"
    """
    return OneAgent(board.plane.describe(caller.report(state, message)))


@verb("agents.ask", changes=True, positional=("sessionId", "summary"), listing="rare")
async def ask(
    board: Switchboard,
    caller: Caller,
    summary: Page,
    tool: Name = "ask",
    description: Words | None = None,
    diff: Page | None = None,
    plan: Page | None = None,
    options: Annotated[list[Name], msgspec.Meta(max_length=20)] | None = None,
    timeout: Seconds | None = None,
) -> Decision:
    """Ask the person for approval or a choice, and wait. The call succeeds only when they approve.

    It fails with `request_rejected` and their reason, or with `request_unanswered`. The request is withdrawn
    when the caller goes away.

    summary: The whole command, or the question.
    tool: What would run it. For `Bash` or `shell`, the summary is shown as a command.
    description: Why.
    diff: The change, as a unified diff.
    plan: The plan's text.
    options: Choices. The one taken is in the result's `answers`.
    timeout: Seconds to wait; for ever by default.

    $ lattices agents ask nightly "make deploy" --tool shell --timeout 600 && make deploy
    """
    card = Card(kind="tool", tool=tool, summary=summary, description=description, diff=diff, plan=plan)
    if options:
        card.kind, card.questions = "question", [Question(summary, [QuestionOption(each) for each in options])]
    elif diff or plan:
        card.kind = "edit" if diff else "plan"
    elif tool.lower() in ("bash", "shell"):
        card.kind, card.command = "command", summary
    caller.report(None)
    request, ended = board.ask(caller.identity, card)
    if timeout:
        timer = asyncio.get_running_loop().call_later(timeout, board.withdraw, request.id)
        ended.add_done_callback(lambda _: timer.cancel())
    decision = await ended
    if decision.outcome == "rejected":
        raise LatticesError("request_rejected", "The person rejected it.", decision.reason or "Do not go ahead.")
    if decision.outcome != "approved":
        raise LatticesError("request_unanswered", "The request ended with no answer.", "Do not go ahead.")
    return decision


@verb("agents.listen", positional=("sessionId", "actions"), listing="stream")
async def listen(
    board: Switchboard,
    caller: Caller,
    actions: Annotated[list[Literal["stop", "retry"]], msgspec.Meta(min_length=1)],
    timeout: Seconds | None = None,
) -> Pressed:
    """Light Stop or Retry for your own agent, and wait until the person presses one.

    actions: Those that you will act on. Stop is lit while you report `running`, and Retry after `error` or
        `cancelled`.
    timeout: Seconds to wait; for ever by default.

    $ lattices agents listen nightly stop
    """
    pressed = asyncio.Queue[Answer]()
    subscription = Subscription(caller.identity, tuple(actions), one_shot=True)
    caller.report(None)
    board.subscribe(subscription, pressed.put_nowait)
    try:
        answer = await asyncio.wait_for(pressed.get(), timeout)
    except TimeoutError:
        return Pressed(None)
    finally:
        board.unsubscribe(subscription)
    return Pressed("stop" if answer.action == "stop" else "retry")


@verb("agents.leave", changes=True, positional=("sessionId",), listing="rare")
async def leave(call: Call, board: Switchboard, harnesses: Harnesses, session_id: Name, backend: Name = "sdk") -> Left:
    """Take your own agent off the list. Its waiting requests are withdrawn.

    session_id: As it was reported.
    backend: As it was reported.

    $ lattices agents leave nightly
    """
    session = board.find(str(_spoken_for(call, board, harnesses, Identity(backend, session_id))))
    with board.changing():
        board.plane.end(session.identity)
    return Left(str(session.identity))
