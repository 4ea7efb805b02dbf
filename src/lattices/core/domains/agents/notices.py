"""One desktop notification, which tells of the newest waiting request and goes when none waits."""

import asyncio

from lattices.core.agents.models import AgentRequest
from lattices.core.agents.wording import one_line
from lattices.core.api import Call
from lattices.core.api.services import Resident
from lattices.core.api.wording import clipped
from lattices.core.domains.agents.hooks import Harnesses
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.desktop.person import PersonsSession
from lattices.core.host.background import Backlog, quietly
from lattices.core.host.settings import Setting, Settings

NOTIFY = Setting[bool]("agents.notify", bool, True, "Whether a desktop notification tells of a waiting request.")
#: A request that is answered or handed back to its terminal within this many seconds is not announced.
_GRACE = 0.5
_LONGEST_BODY = 200


class Notices(Resident):
    woken_by = (Switchboard,)

    def __init__(self, board: Switchboard, harnesses: Harnesses, person: PersonsSession, settings: Settings) -> None:
        self._board = board
        self._harnesses = harnesses
        self._person = person
        self._settings = settings
        self._backlog = Backlog(lambda: self._newest() is not self._told, self._tell)
        #: The request that was last announced, and the notification's id.
        self._told: AgentRequest | None = None
        self._notification = 0

    def start(self) -> None:
        self._board.watchers.append(lambda change: self._backlog.catch_up())

    def _newest(self) -> AgentRequest | None:
        """Whoever asks for an attention lease has already told the person."""
        return next((each for each in reversed(self._board.queue()) if each.kind != "attention"), None)

    async def _tell(self) -> None:
        await asyncio.sleep(_GRACE)
        earlier, self._told = self._told, self._newest()
        if earlier is not self._told:
            await quietly(self._show(self._told))

    async def _show(self, request: AgentRequest | None) -> None:
        if not (self._notification or (request and self._settings.get(NOTIFY))):
            return
        bus = await self._person.bus(self._harnesses.latest_call or Call.by_nobody())
        if not (request and self._settings.get(NOTIFY)):
            await bus.dismiss(self._notification)
            self._notification = 0
            return
        body = one_line(clipped(request.summary, _LONGEST_BODY))
        if others := len(self._board.plane.waiting) - 1:
            body += f"\n{others} more waiting"
        title = f"{one_line(request.label)} {'has a question' if request.questions else 'needs approval'}"
        self._notification = await bus.notify(title, body, icon="dialog-question", replacing=self._notification)
