"""Whether the person is looking at an agent: at its terminal, or at its card on the web page."""

import asyncio
import contextlib
import time

from lattices.core.agents.models import AgentInfo, Identity
from lattices.core.api import LatticesError, Service
from lattices.core.domains.agents.hooks import Harnesses
from lattices.core.domains.agents.terminal import AgentTerminal

#: Whoever has not touched a terminal for this many seconds may have left it in front and walked away.
_STILL_THERE = 60
#: An open card says so more often than this.
_GLANCE = 8
_BETWEEN_LOOKS = 2


class Looking(Service):
    def __init__(self, harnesses: Harnesses) -> None:
        self._harnesses = harnesses
        self._glances: dict[str, float] = {}

    def glance(self, agent: str) -> None:
        self._glances = {each: at for each, at in self._glances.items() if self._at_card(each)}
        self._glances[agent] = time.monotonic()

    async def until_away(self, agent: AgentInfo) -> bool:
        """Return when they are not looking. True if they were, and typed there or turned to something else."""
        while self._at_card(agent.id):  # noqa: ASYNC110  (nothing announces that a person has left)
            await asyncio.sleep(_BETWEEN_LOOKS)
        harnessed = self._harnesses.sessions.get(Identity(agent.backend, agent.session_id))
        with contextlib.suppress(LatticesError, OSError):
            if harnessed and harnessed.terminal and await _at(harnessed.terminal):
                return await _until_left(harnessed.terminal)
        return False

    def _at_card(self, agent: str) -> bool:
        return agent in self._glances and time.monotonic() - self._glances[agent] < _GLANCE


async def _at(terminal: AgentTerminal) -> bool:
    return await terminal.attended(typed=True, within=_STILL_THERE)


async def _until_left(terminal: AgentTerminal) -> bool:
    before = await terminal.last_input()
    while await _at(terminal):  # noqa: ASYNC110
        await asyncio.sleep(_BETWEEN_LOOKS)
    return await terminal.last_input() != before or time.time() - before < _STILL_THERE
