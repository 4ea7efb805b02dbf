"""The agent that is being reviewed, here or on another machine."""

from dataclasses import dataclass
from typing import Self, TypeVar

import msgspec

from lattices.core.agents.models import AgentInfo
from lattices.core.api import Call, Derived
from lattices.core.desktop.hidden.registry import HiddenDesktop, HiddenDesktops
from lattices.core.domains.agents.hooks import Harnesses
from lattices.core.domains.agents.reach import admit_to_agent
from lattices.core.domains.agents.switchboard import Relay, Switchboard
from lattices.core.domains.agents.terminal import AgentTerminal

T = TypeVar("T")


@dataclass
class Reviewed(Derived):
    info: AgentInfo
    #: What its calls, runs and desktops may be signed with.
    names: set[str]
    terminal: AgentTerminal | None
    #: Never one that is only reserved, which a look would start.
    desktop: HiddenDesktop | None
    relay: Relay | None

    @classmethod
    async def provide(
        cls, call: Call, board: Switchboard, harnesses: Harnesses, hidden: HiddenDesktops, agent: str
    ) -> Self:
        """The agent that a call names.

        agent: Its id, label, or number on the pad.
        """
        session = board.find(agent)
        admit_to_agent(call, board, session.identity)
        info, harnessed = board.plane.describe(session), harnesses.sessions.get(session.identity)
        launched_as = harnessed.process.variable("LATTICES_AGENT") if harnessed and harnessed.process else None
        names = set(filter(None, [info.id, info.metadata.get("agent"), launched_as]))
        own = (each for each in hidden.all() if each.agent in names or each.name == info.metadata.get("desktop"))
        desktop = max(own, key=lambda each: each.opened_at, default=None)
        return cls(info, names, harnessed.terminal if harnessed else None, desktop, board.relays.get(session.identity))

    async def afar(self, verb: str, result: type[T], **params: object) -> T:
        """Ask the machine that it runs on."""
        assert self.relay
        return msgspec.json.decode(await self.relay(verb, params), type=result)
