"""Searching screen memory: by itself, and as a source of search.query."""

import itertools
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from lattices.core.api import Call, Derived, Model, verb
from lattices.core.api.models import RARE
from lattices.core.api.services import Services
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Window
from lattices.core.domains.computer.privacy import Privacy
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.ocr.memory import Memory
from lattices.core.domains.ocr.recall import Filter, Recalled, recall
from lattices.core.domains.ocr.recorder import Recorder
from lattices.core.domains.ocr.store import Row, Store
from lattices.core.domains.ocr.verbs import OFF, scan_now
from lattices.core.domains.search.corpus import SEEN, Corpus, Entry, Field
from lattices.core.domains.search.hits import Candidate, Hit, Search, source
from lattices.core.domains.search.queries import Query, QueryText
from lattices.core.domains.search.scope import Scope
from lattices.core.domains.search.times import Period, ago, written
from lattices.core.domains.search.verbs import Limit
from lattices.core.domains.windows.targets import Wid

_PREVIEW = 160


class ScreenText(Model):
    """The lines that were new in a window at one moment. `source` is tmux, accessibility or ocr. `isOpen` says
    that `wid` is still that window."""

    columns = "id seen app title text"

    id: int | None
    wid: int
    app: str
    title: str
    frame: Rect
    timestamp: str
    source: str
    is_open: bool
    snippet: str | None = None
    full_text: str | None = None
    desktop: str | None = None

    @property
    def seen(self) -> str:
        return ago(self.timestamp)

    @property
    def text(self) -> str:
        return self.snippet or (self.full_text or "")[:_PREVIEW].replace("\n", " · ")


class ScreenTexts(Model):
    when_none = "No such text is remembered."

    results: list[ScreenText]
    note: str | None = None


@dataclass
class Past(Derived):
    """Screen memory, as far as the caller may see it."""

    scope: Scope
    period: Period

    @property
    def store(self) -> Store:
        return self.scope.services.get(Store)

    async def among(self) -> Filter | None:
        """None when nothing has ever been remembered."""
        scope, period = self.scope, self.period
        scope.services.get(Recorder).notice()
        if not self.store.exists:
            return None
        if scope.call.outsider and scope.desk:
            await Privacy(scope.desk, scope.services).require_unlocked()
        after = max(period.after, scope.services.get(Memory).kept_since)
        return Filter(after, period.before, scope.desktop, denial=scope.denial)

    async def recall(self, query: Query, limit: int, app: str | None = None) -> list[Recalled]:
        if not (among := await self.among()):
            return []
        among.app = app
        return await self.store.transact(lambda database: recall(database, query, among, limit))

    async def in_windows(self, query: Query, windows: list[Window]) -> dict[int, str]:
        """A snippet for each of these windows that has shown the words."""
        if not (windows and (among := await self.among())):
            return {}
        among.keys = [self.scope.scene.keys[each.wid] for each in windows]
        found = await self.store.transact(lambda database: recall(database, query, among, len(windows)))
        return {each.row.wid: each.snippet for each in found}

    def is_open(self, row: Row) -> bool:
        desk = self.scope.desk
        return desk is not None and desk.seat.name == row.desktop and desk.scene.keys.get(row.wid) == row.key

    def described(self, row: Row, snippet: str | None, text: str | None) -> ScreenText:
        about = (row.id, row.wid, row.app, row.title, Rect(*map(int, row.frame.split(","))), written(row.at))
        return ScreenText(*about, row.source, self.is_open(row), snippet, text, row.desktop or None)

    def answer(self, texts: list[ScreenText]) -> ScreenTexts:
        return ScreenTexts(texts, None if self.scope.services.get(Memory).enabled else OFF)


async def shown_in(call: Call, services: Services, desk: Desk, query: Query, windows: list[Window]) -> dict[int, str]:
    """`Past.in_windows`, over all of a desk's past."""
    return await Past(Scope(call, services, desk, desk.seat.name or None), Period()).in_windows(query, windows)


@verb("ocr.search", positional=("query",))
async def search(
    past: Past,
    query: QueryText,
    app: str | None = None,
    limit: Limit = 50,
    live: Annotated[bool, RARE] = False,
    full_text: Annotated[bool, RARE] | None = None,
) -> ScreenTexts:
    """Find text that has been on screen before, in any window.

    query: Words or a "phrase".
    app: Part of an app's name.
    limit: The most hits.
    live: Read the windows now, and search only what they show.
    full_text: Give each whole text beside its snippet. Over MCP, only when asked.

    $ lattices ocr search '"connection refused"' --app firefox --after 1d
    """
    asked = Query.parse(query)
    found = await (_on_screen(past, asked, app) if live else past.recall(asked, limit, app))
    whole = past.scope.call.peer.surface != "mcp" if full_text is None else full_text
    return past.answer([past.described(row, line, row.text if whole else None) for row, _, line in found[:limit]])


async def _on_screen(past: Past, query: Query, app: str | None) -> list[Recalled]:
    rows = (each.row for each in await scan_now(past.scope) if each.row)
    entries = (Entry(row, Field("text", SEEN, row.text)) for row in rows if (app or "").lower() in row.app.lower())
    found = (Recalled(each.thing, each.score, each.snippet or "") for each in Corpus(entries).matches(query))
    return sorted(found, key=lambda each: -each.score)


@verb("ocr.history", positional=("wid",), listing="rare")
async def history(
    past: Past, wid: Wid | None = None, app: str | None = None, id: Wid | None = None, limit: Limit = 50
) -> ScreenTexts:
    """Read the timeline of the text that one window has shown, or that all have, newest first.

    wid: The window.
    app: Part of an app's name.
    id: Only the text with this id, as a search gave it.
    limit: The most hits.

    $ lattices ocr history --app slack --after 30m
    """
    if not (among := await past.among()):
        return past.answer([])
    among.wid, among.app, among.id = wid, app, id
    if wid is not None and (key := past.scope.scene.keys.get(wid)):
        among.keys = [key]
    rows = await past.store.transact(lambda database: list(itertools.islice(among.rows(database), limit)))
    return past.answer([past.described(each, None, each.text) for each in rows])


@source("ocr", "screen")
async def screen(search: Search) -> list[Candidate]:
    past = Past(search.scope, search.period)

    def hit(row: Row, snippet: str) -> Hit:
        wid = row.wid if past.is_open(row) else None
        action = search.call("windows.focus", wid=wid) if wid else search.call("ocr.history", id=row.id)
        return Hit(
            kind="screen", title=row.title, snippet=snippet, wid=wid, app=row.app, match_sources=["ocr"], action=action
        )

    found = await past.recall(search.query, search.limit + 1)
    return [Candidate(score, row.at, partial(hit, row, snippet)) for row, score, snippet in found]
