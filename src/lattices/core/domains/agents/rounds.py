"""Going round the agents that wait for the person, one key press each."""

from lattices.core.api import Call, LatticesError, Service, verb
from lattices.core.api.router import Router
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.agents.visiting import AgentFocused


class Round(Service):
    def __init__(self) -> None:
        self._visited: set[str] = set()

    def advance(self, waiting: list[str]) -> str:
        """The first that this round has not been to. After the last, a new round begins."""
        self._visited &= set(waiting)
        if len(self._visited) == len(waiting):
            self._visited.clear()
        chosen = next(each for each in waiting if each not in self._visited)
        self._visited.add(chosen)
        return chosen


@verb("agents.next", changes=True, who="person")
async def go_to_next(call: Call, board: Switchboard, router: Router, going: Round) -> AgentFocused:
    """Go to the next agent that waits for you: those that ask first, then unread results, the oldest of each first.

    $ lattices agents next
    """
    asking = "waiting_for_approval"
    waiting = [each for each in board.agents() if each.can_focus and (each.state == asking or each.unread)]
    if not waiting:
        raise LatticesError("agent_not_found", "No agent is waiting in a terminal.", "See them all: lattices agents")
    waiting.sort(key=lambda each: (each.state != asking, each.since))
    focused: AgentFocused = await router.run(
        "agents.focus", {"agent": going.advance([each.id for each in waiting])}, call
    )
    return focused
