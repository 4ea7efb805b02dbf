"""Reading windows into the index: which may be read, by what means, and what of it is new."""

import asyncio
import dataclasses
import re
import time
from dataclasses import dataclass
from functools import partial
from typing import Annotated, ClassVar

import msgspec

from lattices.core.api import Call, Event, Events, LatticesError, Model, Service
from lattices.core.api.services import Services
from lattices.core.desktop.masks import Denial
from lattices.core.desktop.scene import Window, is_terminal
from lattices.core.domains.computer.floor import Floors
from lattices.core.domains.computer.operator import LANGUAGES
from lattices.core.domains.computer.privacy import Privacy, private_windows
from lattices.core.domains.computer.views import Site
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.ocr import store
from lattices.core.domains.ocr.reading import Reading, text_of
from lattices.core.domains.ocr.store import Row, Store
from lattices.core.domains.search import discretion
from lattices.core.domains.terminals.survey import Survey
from lattices.core.host.settings import Setting, Settings
from lattices.core.host.supervisor import Action

ENABLED = Setting[bool]("ocr.enabled", bool, False, "Whether the text of your windows is remembered, for search.")
DAYS = Setting[float](
    "ocr.retentionDays", Annotated[float, msgspec.Meta(gt=0, le=36_500)], 7, "How long screen text is remembered."
)
MEGABYTES = Setting[float](
    "ocr.maxMegabytes",
    Annotated[float, msgspec.Meta(ge=0.25, le=1e6)],
    256,
    "The size of the screen text's file, past which the oldest is forgotten.",
)
SKIPPED_APPS = Setting[list[str]](
    "ocr.skippedApps",
    list[str],
    [],
    "Apps whose text is never remembered, besides those in computer.deniedApps, as names or patterns with *.",
)

_LONGEST_TEXT = 100_000
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffc]")
_MAYBE_PRIVATE = "a browser's window that is private, or does not say whether it is"


class ScanComplete(Event):
    """Windows were read into screen memory. `totalBlocks` counts the lines that were new."""

    event: ClassVar[str] = "ocr.scanComplete"

    window_count: int
    total_blocks: int


class Skipped(Model):
    wid: int
    app: str
    reason: str


@dataclass
class Seen:
    """What came of reading a window. `row` holds all its text, or is None when it was skipped."""

    row: Row | None = None
    skipped: Skipped | None = None
    new_lines: int = 0


class Memory(Service):
    def __init__(self, services: Services, settings: Settings, store: Store, action: Action, events: Events) -> None:
        self._services, self._settings, self._store, self._action = services, settings, store, action
        self._events = events
        #: The hashes of the lines that each window last showed, by its desktop and key.
        self._shown: dict[tuple[str, str], set[int]] = {}
        self._skipped: dict[tuple[str, str], Skipped] = {}
        #: Since something was forgotten, a scan must take nothing for stored.
        self.forgot = False
        self.storing = asyncio.Lock()

    @property
    def enabled(self) -> bool:
        return self._settings.get(ENABLED)

    @property
    def kept_since(self) -> float:
        return time.time() - self._settings.get(DAYS) * 86_400

    @property
    def most_bytes(self) -> int:
        return int(self._settings.get(MEGABYTES) * 1e6)

    def why_not(self, window: Window) -> str | None:
        """Why a window is not to be read, as far as its app and title tell."""
        if private_windows(self._settings).covers(window):
            return "a password manager, a denied app, or where agents are supervised"
        if Denial(tuple(self._settings.get(SKIPPED_APPS))).covers(window):
            return f"in the setting {SKIPPED_APPS.name}"
        return "a private browser window" if discretion.is_private_browsing(window) else None

    def skipped_on(self, desk: Desk, windows: list[Window]) -> list[Skipped]:
        def skipped(window: Window) -> Skipped | None:
            if reason := self.why_not(window):
                return Skipped(window.wid, window.app, reason)
            return self._skipped.get((desk.seat.name, desk.scene.keys[window.wid]))

        return list(filter(None, map(skipped, windows)))

    def site(self, desk: Desk, window: Window) -> Site:
        key, content = desk.scene.keys[window.wid], desk.scene.contents.get(window.wid)
        return Site(desk.seat, window, key, content, self._settings.get(LANGUAGES))

    async def scan(self, desk: Desk, windows: list[Window], *, urgent: bool) -> list[Seen]:
        """Read windows and store what is new in them."""
        if urgent and self.forgot:
            self._shown, self.forgot = {}, False
        name, living = desk.seat.name, set(desk.scene.keys.values())
        self._shown = {key: each for key, each in self._shown.items() if key[0] != name or key[1] in living}
        self._skipped = {key: each for key, each in self._skipped.items() if key[0] != name or key[1] in living}
        survey = await Survey.of(desk) if any(map(is_terminal, windows)) else None
        seen = [await self._take_in(desk, each, survey, urgent) for each in windows]
        if (lines := sum(each.new_lines for each in seen)) or urgent:
            self._events.emit(ScanComplete(sum(bool(each.row) for each in seen), lines))
        return seen

    async def _take_in(self, desk: Desk, window: Window, survey: Survey | None, urgent: bool) -> Seen:
        key = desk.seat.name, desk.scene.keys[window.wid]
        self._skipped.pop(key, None)
        try:
            row = await self._read(desk, window, survey, urgent)
        except LatticesError as error:
            self._skipped[key] = Skipped(window.wid, window.app, error.message)
            return Seen(skipped=self._skipped[key])
        async with self.storing:
            lines = {hash(each): each for each in row.text.split("\n") if each}
            known = self._shown.get(key, set())
            new = [line for number, line in lines.items() if number not in known]
            if new and self.enabled:
                await self._store.transact(partial(store.add, rows=[row._replace(text="\n".join(new))]))
                await self._store.transact(partial(store.cut, most_bytes=self.most_bytes))
            self._shown[key] = set(lines)
        return Seen(row, None, len(new))

    async def _read(self, desk: Desk, window: Window, survey: Survey | None, urgent: bool) -> Row:
        """A window can turn private, and the screen can lock, while it is read. So both are asked again after."""
        site = self.site(desk, window)
        guarded = await self._admit(desk, window, survey)
        reading = await _of_tmux(window, survey) or await self._action.run(text_of, site, urgent)
        if not reading:
            raise LatticesError("window_denied", _MAYBE_PRIVATE)
        if not (now := (await desk.system.scene()).window(window.wid)):
            raise LatticesError("window_not_found", "it closed")
        guarded |= await self._admit(desk, now, survey)
        text = discretion.discreet(_UNPRINTABLE.sub(" ", reading.text[-_LONGEST_TEXT:]))
        text = "\n".join(" ".join(each.split()) for each in text.split("\n") if each.strip())
        frame = ",".join(map(str, msgspec.structs.astuple(now.frame)))
        about = (now.wid, now.app, discretion.discreet(now.title), frame, reading.means, guarded)
        return Row(None, time.time(), desk.seat.name, site.key, *about, text)

    async def _admit(self, desk: Desk, window: Window, survey: Survey | None) -> bool:
        """Raise unless a window may be remembered. True when its text must be kept from agents."""
        await Privacy(desk, self._services).require_unlocked()
        if reason := self.why_not(window):
            raise LatticesError("window_denied", reason)
        answering = discretion.answering_terminals(self._services)
        if survey and any(_runs_in(window, each.pid, survey) for each in answering):
            raise LatticesError("window_denied", "where agents are answered")
        try:
            await Privacy(dataclasses.replace(desk, call=Call.by_nobody(agent="any")), self._services).see(window)
        except LatticesError:
            return True
        return self._services.get(Floors).of(desk.seat.name).taken_over


def _runs_in(window: Window, pid: int, survey: Survey) -> bool:
    shown = survey.window_of(pid)
    return shown is not None and shown.wid == window.wid


async def _of_tmux(window: Window, survey: Survey | None) -> Reading | None:
    """The panes that a terminal shows."""
    if not survey:
        return None
    attached = [each.session for each in survey.inventory.clients if _runs_in(window, each.pid, survey)]
    session = window.lattices_session or (attached[0] if len(attached) == 1 else None)
    panes = [each for each in survey.inventory.panes if each.session == session and each.window_active]
    return Reading("tmux", "\n".join((await survey.tmux.texts(panes)).values())) if panes else None
