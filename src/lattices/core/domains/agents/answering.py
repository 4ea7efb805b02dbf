"""The person's side: seeing the agents, and answering them."""

from collections import Counter
from typing import Annotated

import msgspec

from lattices.core.agents.frame import PadFrame
from lattices.core.agents.models import Action, AgentInfo, AgentRequest, Answer
from lattices.core.agents.wording import agent_text, one_line, roll_text
from lattices.core.api import Call, Count, Model, verb
from lattices.core.api.wording import counted
from lattices.core.domains.agents.decisions import Decision
from lattices.core.domains.agents.reach import admit_to_agent, admit_to_request
from lattices.core.domains.agents.switchboard import Switchboard

Words = Annotated[str, msgspec.Meta(min_length=1, max_length=10_000)]


class AgentList(Model):
    """Every agent, and the ids of their waiting requests, oldest first."""

    agents: list[AgentInfo]
    queue: list[str]

    def __str__(self) -> str:
        requests = {request.id: request for agent in self.agents for request in agent.requests}
        return roll_text(self.agents, [requests[each] for each in self.queue])


class OneAgent(Model):
    agent: AgentInfo

    def __str__(self) -> str:
        return agent_text(self.agent)


class AgentsStatus(Model):
    """How many agents there are in each state, and the request that has waited longest."""

    agents: int
    states: dict[str, int]
    waiting: int
    unread: int
    overflow: int
    selected: str | None
    next: AgentRequest | None = None

    def __str__(self) -> str:
        counts = {"waiting": self.waiting, "running": self.states.get("running"), "unread": self.unread}
        parts = [counted(self.agents, "agent"), *(f"{n} {what}" for what, n in counts.items() if n)]
        return ", ".join(parts) + (f"; {one_line(self.next.label)} is next" if self.next else "")


class DecisionList(Model):
    when_none = "No request has ended yet."

    decisions: list[Decision]


@verb("agents.list")
async def list_agents(board: Switchboard) -> AgentList:
    """See every coding agent's state and the requests that wait for the person.

    $ lattices agents list
    """
    return AgentList(board.agents(), list(board.plane.waiting))


@verb("agents.get", positional=("agent",), listing="rare")
async def get(board: Switchboard, agent: str) -> OneAgent:
    """Read one agent's last message and its requests in full.

    agent: Its id, label, or number on the pad.

    $ lattices agents get api
    """
    return OneAgent(board.plane.describe(board.find(agent)))


@verb("agents.status", listing="rare")
async def status(board: Switchboard) -> AgentsStatus:
    """Count the agents and what waits for the person, as a status bar would.

    $ lattices agents status
    """
    agents, queue = board.agents(), board.queue()
    return AgentsStatus(
        agents=len(agents),
        states=dict(Counter(each.state for each in agents)),
        waiting=len(queue),
        unread=sum(bool(each.unread) for each in agents),
        overflow=sum(each.slot is None for each in agents),
        selected=next((each.id for each in agents if each.selected), None),
        next=queue[0] if queue else None,
    )


@verb("agents.select", changes=True, who="person", positional=("agent",))
async def select(board: Switchboard, agent: str) -> OneAgent:
    """Show an agent on the pad, and mark its last turn as seen.

    agent: Its id, label, or number on the pad.

    $ lattices agents select 2
    """
    return OneAgent(board.select(agent))


@verb("agents.seen", changes=True, who="person", positional=("agent",))
async def seen(board: Switchboard, agent: str) -> OneAgent:
    """Mark an agent's finished or failed turn as read, without selecting it.

    agent: Its id, label, or number on the pad.

    $ lattices agents seen api
    """
    session = board.find(agent)
    with board.changing():
        board.plane.see(session)
    return OneAgent(board.plane.describe(session))


@verb("agents.frame", listing="rare")
async def frame(board: Switchboard) -> PadFrame:
    """Get the lights of Visual Protocol 1, to draw a pad of your own.

    $ lattices agents frame --json
    """
    return board.frame()


@verb("agents.press", changes=True, who="person", positional=("action", "agent", "request"))
async def press(
    call: Call, board: Switchboard, action: Action, agent: str | None = None, request: str | None = None
) -> PadFrame:
    """Press a lit key of a pad. It reaches the agent and request that were drawn, or nothing.

    action: The key.
    agent: The `agent` of the frame on screen.
    request: The `request` of the frame on screen.

    $ lattices agents press approve claude:5d1e r3f9c0a51be
    """
    admit_to_request(call, board, request)
    if agent and call.peer.guest:
        admit_to_agent(call, board, board.find(agent).identity)
    await board.press(action, agent, request, call.peer.surface)
    return board.frame()


@verb("agents.approve", changes=True, who="person", positional=("request", "answers"))
async def approve(call: Call, board: Switchboard, request: str, answers: list[Words] | None = None) -> Decision:
    """Let an agent do what one request asks, or answer its questions.

    request: The request's id. One that is no longer waiting is an error.
    answers: One for each question: an option's label, or your own words.

    $ lattices agents approve r3f9c0a51be
    $ lattices agents approve r3f9c0a51be PostgreSQL
    """
    admit_to_request(call, board, request)
    return await board.answer(request, Answer("approve", answers=answers or []), call.peer.surface)


@verb("agents.reject", changes=True, who="person", positional=("request", "reason"))
async def reject(call: Call, board: Switchboard, request: str, reason: Words | None = None) -> Decision:
    """Refuse one request. The agent's turn goes on.

    request: The request's id. One that is no longer waiting is an error.
    reason: What the agent is told.

    $ lattices agents reject r3f9c0a51be "Use the staging database"
    """
    admit_to_request(call, board, request)
    return await board.answer(request, Answer("reject", reason), call.peer.surface)


@verb("agents.stop", changes=True, who="person", positional=("agent",))
async def stop(call: Call, board: Switchboard, agent: str) -> OneAgent:
    """Interrupt a running agent's turn.

    It works for an agent in a tmux pane, for `lattices codex-exec`, and for one that listens for it.

    agent: Its id, label, or number on the pad.

    $ lattices agents stop api
    """
    session = board.find(agent)
    admit_to_agent(call, board, session.identity)
    await board.act(agent, "stop")
    return OneAgent(board.plane.describe(session))


@verb("agents.retry", changes=True, who="person", positional=("agent",))
async def retry(call: Call, board: Switchboard, agent: str) -> OneAgent:
    """Have an agent try again after its turn failed or was stopped.

    It works for an agent in a tmux pane, and for one that listens for it.

    agent: Its id, label, or number on the pad.

    $ lattices agents retry api
    """
    session = board.find(agent)
    admit_to_agent(call, board, session.identity)
    await board.act(agent, "retry")
    return OneAgent(board.plane.describe(session))


@verb("agents.history", who="person", positional=("agent",), listing="rare")
async def history(board: Switchboard, agent: str | None = None, limit: Count = 20) -> DecisionList:
    """See how past requests were answered, newest first.

    agent: Only those of the agent with this id or label.
    limit: How many.

    $ lattices agents history --limit 5
    """
    return DecisionList(await board.history(limit, agent))
