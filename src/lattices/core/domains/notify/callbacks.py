"""Telling the person once of each request and each ended turn, for as long as it is news to them."""

import asyncio
import contextlib
import logging
import time
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

from lattices.core.agents.models import AgentInfo, AgentRequest, Identity
from lattices.core.agents.wording import one_line
from lattices.core.api import Call, Events, LatticesError
from lattices.core.api.services import Resident
from lattices.core.api.wording import clipped
from lattices.core.domains.agents.harnessed import Harnessed
from lattices.core.domains.agents.hooks import Harnesses
from lattices.core.domains.agents.switchboard import AgentsChanged, Switchboard
from lattices.core.domains.desktop.person import PersonsSession
from lattices.core.domains.notify import outbox
from lattices.core.domains.notify.looking import Looking
from lattices.core.domains.notify.notifiers import Notification, Notifiers, Occasion
from lattices.core.domains.notify.outbox import Letter
from lattices.core.host.background import Background
from lattices.core.host.settings import Setting, Settings, SettingsChanged
from lattices.core.web.site import Site

log = logging.getLogger(__name__)

ON = Setting[list[Occasion]]("notify.on", list[Occasion], ["waiting", "finished", "failed"], "What to be notified of.")
DETAILS = Setting[bool]("notify.details", bool, False, "Whether a notification quotes the command or the last message.")
#: What is answered or seen within this many seconds is not announced.
_GRACE = 1
#: The seconds between tries. The last repeats.
_PAUSES = (2, 5, 15, 60, 300)
_GIVEN_UP_AFTER = 24 * 3600
#: In characters. ntfy takes 4,096 bytes.
_LONGEST_BODY, _LONGEST_LABEL = 500, 100
_OUTCOMES: dict[str, Occasion] = {"success": "finished", "error": "failed"}


def _news(agent: AgentInfo, harnessed: Harnessed | None) -> dict[str, tuple[Occasion, AgentRequest | None]]:
    news: dict[str, tuple[Occasion, AgentRequest | None]] = {each.id: ("waiting", each) for each in agent.requests}
    if not news and agent.state == "waiting_for_approval":
        news["terminal"] = "waiting", None
    if agent.unread in _OUTCOMES and not (harnessed and harnessed.has_old_result):
        news[agent.unread] = _OUTCOMES[agent.unread], None
    return news


def _worded(agent: AgentInfo, event: Occasion, request: AgentRequest | None, details: bool) -> tuple[str, str]:
    asks = "has a question" if request and request.questions else "needs approval"
    title = f"{one_line(agent.label[:_LONGEST_LABEL])} {asks if event == 'waiting' else f'has {event}'}"
    body = " on ".join(filter(None, [agent.backend, agent.metadata.get("branch")]))
    body = (request.summary if request else agent.message) or body if details else body
    return title, one_line(clipped(body, _LONGEST_BODY))


class Callbacks(Resident):
    woken_by = (Switchboard,)
    resumes_from = (f"{outbox.FOLDER}/*.json",)

    def __init__(
        self,
        board: Switchboard,
        notifiers: Notifiers,
        looking: Looking,
        settings: Settings,
        site: Site,
        person: PersonsSession,
        harnesses: Harnesses,
        events: Events,
    ) -> None:
        #: How many notifications were `sent`, are `held` while the person looks, and are `undelivered` so far.
        self.counts: Counter[str] = Counter()
        #: Why each notifier last failed, until it works again.
        self.problems: dict[str, str] = {}
        self._notifiers = notifiers
        self._looking = looking
        self._settings = settings
        self._site = site
        self._person = person
        self._harnesses = harnesses
        self._telling: dict[str, dict[str, asyncio.Task[None]]] = {}
        self._tasks = Background()
        self._mended = asyncio.Event()
        #: What an earlier daemon left unsent. It is news until its agent is given more work.
        self._inherited: dict[asyncio.Task[None], str] = {}
        self._closing = False
        board.watchers.append(self._follow)
        events.listen(lambda *_: self.try_again(), SettingsChanged.event)

    def busy(self) -> bool:
        return bool(self._tasks)

    async def resume(self) -> None:
        for letter in outbox.left_over():
            task = self._tasks.start(self._insist(letter))
            self._inherited[task] = letter.told.agent
            task.add_done_callback(self._inherited.pop)

    async def close(self) -> None:
        self._closing = True
        self._tasks.cancel()

    def try_again(self) -> None:
        self._mended.set()
        self._mended = asyncio.Event()

    def link(self, agent: str = "") -> str:
        return f"{page}#agent={quote(agent, safe='')}" if (page := self._site.phone_url) and agent else page or ""

    async def send(self, notifier: str, told: Notification) -> None:
        try:
            if send := self._notifiers.configured().get(notifier):
                await send(told)
                self.counts["sent"] += 1
        except LatticesError as error:
            if notifier not in self.problems:
                log.warning("%s", error)
                self._person.tell(self._harnesses.latest_call or Call.by_nobody(), "You were not notified", str(error))
            self.problems[notifier] = str(error)
            raise
        self.problems.pop(notifier, None)

    def _follow(self, change: AgentsChanged) -> None:
        for task, about in self._inherited.items():
            if any(each.id == about and each.state == "running" for each in change.changed):
                task.cancel()
        for ended in change.ended:  # how its last turn went is still news
            self._drop(self._telling.pop(ended, {}), keeping=set(_OUTCOMES))
        for agent in change.changed if self._telling or self._notifiers.configured() else ():
            telling = self._telling.setdefault(agent.id, {})
            news = _news(agent, self._harnesses.sessions.get(Identity(agent.backend, agent.session_id)))
            self._drop(telling, keeping=set(news))
            for key in news.keys() - telling.keys():
                telling[key] = self._tasks.start(self._tell(agent, *news[key]))

    def _drop(self, telling: dict[str, asyncio.Task[None]], keeping: set[str]) -> None:
        for key in telling.keys() - keeping:
            telling.pop(key).cancel()

    async def _tell(self, agent: AgentInfo, event: Occasion, request: AgentRequest | None) -> None:
        if event not in self._settings.get(ON) or not self._notifiers.configured():
            return
        title, body = _worded(agent, event, request, self._settings.get(DETAILS))
        told = Notification(event, title, body, agent.id, one_line(agent.label), self.link(agent.id))
        letters = [Letter(each, told, time.time() + _GIVEN_UP_AFTER) for each in self._notifiers.configured()]
        with self._discarding(letters):
            # A request ends with the daemon, and its agent then tells the next one that it waits.
            for each in letters if event != "waiting" else ():
                each.keep()
            with self._counted("held"):
                await asyncio.sleep(_GRACE)
                if await self._looking.until_away(agent) and event != "waiting":
                    return
            await asyncio.gather(*map(self._insist, letters))

    @contextlib.contextmanager
    def _discarding(self, letters: list[Letter]) -> Iterator[None]:
        try:
            yield
        finally:
            for each in () if self._closing else letters:
                each.discard()

    async def _insist(self, letter: Letter) -> None:
        pauses = iter(_PAUSES)
        with self._counted("undelivered"), self._discarding([letter]):
            while time.time() < letter.until:
                mended = self._mended
                with contextlib.suppress(LatticesError):
                    await self.send(letter.notifier, letter.told)
                    return
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(mended.wait(), next(pauses, _PAUSES[-1]))

    def _counted(self, name: str) -> contextlib.ExitStack:
        self.counts[name] += 1
        stack = contextlib.ExitStack()
        stack.callback(self.counts.subtract, [name])
        return stack
