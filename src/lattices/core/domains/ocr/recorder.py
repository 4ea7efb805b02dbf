"""Deciding when each window is read. It is read once it has drawn, so with the screen still nothing runs."""

import asyncio
import contextlib
import logging
import time
from dataclasses import dataclass
from typing import Any

from lattices.core.api import Call, Events, LatticesError
from lattices.core.api.services import Resident
from lattices.core.desktop.hidden.registry import DesktopChanged
from lattices.core.desktop.scene import Scene, Window
from lattices.core.domains.computer.views import Site
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks, WindowsChanged
from lattices.core.domains.history.receipts import Receipts
from lattices.core.domains.ocr import reading, store
from lattices.core.domains.ocr.memory import ENABLED, Memory
from lattices.core.domains.ocr.store import Store
from lattices.core.host.settings import SettingsChanged
from lattices.core.host.supervisor import Action

log = logging.getLogger(__name__)

MOST_WINDOWS = 16
#: Seconds that a window gets to finish drawing, and that lie between two readings of it.
_SETTLE, _SHORTEST_REST, _LONGEST_REST = 0.3, 2, 30
#: A window rests this many times as long as it took to read, up to the longest rest.
_REST_FACTOR = 10
_AFTER_A_FAILURE = 5
#: Erasing rewrites the file, so text that has expired, and is no longer found, waits this long for company.
_ERASE_WITHIN = 6 * 3600


def on_show(scene: Scene) -> list[Window]:
    """Front to back, without those that another all but hides."""
    showing: list[Window] = []
    for window in (each for each in scene.windows if each.is_on_screen):
        if len(showing) == MOST_WINDOWS:
            break
        most = 0.9 * window.frame.area
        if not any((window.frame & each.frame).area > most for each in reversed(showing)):
            showing.append(window)
    return showing


@dataclass
class _Turn:
    not_before: float
    #: Set while Action watches the window, which has not drawn since it was read.
    watched: bool = False
    rest: float = 0


class Recorder(Resident):
    woken_by = (ENABLED.name,)
    resumes_from = (Store.file,)

    def __init__(
        self, memory: Memory, store: Store, desks: Desks, receipts: Receipts, action: Action, events: Events
    ) -> None:
        self._memory, self._store, self._desks, self._receipts = memory, store, desks, receipts
        self._action, self._events = action, events
        self._turns: dict[str, _Turn] = {}
        self._woken = asyncio.Event()
        self._running: asyncio.Task[None] | None = None
        self._action_ended: asyncio.Task[None] | None = None
        self._recording = False
        #: Why nothing is being read though the index is on.
        self.problem: str | None = None

    def start(self) -> None:
        self._events.listen(
            self._hear, SettingsChanged.event, WindowsChanged.event, DesktopChanged.event, reading.DRAWN
        )
        self._running = asyncio.create_task(self._run())

    async def close(self) -> None:
        if self._running:
            self._running.cancel()

    def notice(self) -> None:
        """A caller may bring a desktop that was not known, and an edit of settings.json announces nothing."""
        if self.problem or self._recording != self._memory.enabled:
            self._woken.set()

    def _hear(self, name: str, data: Any) -> None:
        if name == reading.DRAWN and (turn := self._turns.get(data)):
            turn.watched, turn.not_before = False, max(turn.not_before, time.monotonic() + _SETTLE)
        if self._recording or name == SettingsChanged.event:
            self._woken.set()

    async def _run(self) -> None:
        while True:
            self._woken.clear()
            waits: list[float | None] = []
            self.problem = None
            for step in (self._tidy, self._record):
                try:
                    waits.append(await step())
                except LatticesError as error:
                    self.problem = error.message
                    waits.append(None if error.code == "no_desktop" else _LONGEST_REST)
                except Exception:
                    log.exception("Screen memory failed")
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min((each for each in waits if each is not None), default=None)):
                    await self._woken.wait()

    async def _tidy(self) -> float | None:
        """Erase what has expired or does not fit. Returns the seconds until more will be due."""
        if not self._store.exists:
            return None
        since, most_bytes = self._memory.kept_since, self._memory.most_bytes
        slack = min(_ERASE_WITHIN, (time.time() - since) / 20)
        oldest = await self._store.transact(lambda database: store.tidy(database, since, slack, most_bytes))
        return None if oldest is None else oldest + slack - since

    async def _record(self) -> float | None:
        """Read one window that is due. Returns the seconds until the next is, or None when all are watched."""
        self._recording = self._memory.enabled
        if not self._recording:
            await self._follow([])
            return None
        desk = await Desk.provide(Call.by_nobody(), self._desks, self._receipts)
        wanted = {desk.scene.keys[each.wid]: each for each in on_show(desk.scene) if not self._memory.why_not(each)}
        await self._follow(list(wanted))
        waiting = [(turn.not_before, key) for key, turn in self._turns.items() if not turn.watched]
        if not waiting:
            return None
        due, key = min(waiting)
        if due <= time.monotonic():
            await self._read(desk, wanted[key], self._turns[key])
        return due - time.monotonic()

    async def _follow(self, keys: list[str]) -> None:
        gone = self._turns.keys() - keys
        self._turns = {key: self._turns.get(key) or _Turn(time.monotonic() + _SETTLE) for key in keys}
        if gone and self._action.pid():
            await self._action.run(reading.keep_only, keys)

    async def _read(self, desk: Desk, window: Window, turn: _Turn) -> None:
        site, turn.not_before = self._memory.site(desk, window), time.monotonic() + _LONGEST_REST
        self._outlast((await self._action.connect()).ended)
        above = desk.scene.windows[: desk.scene.windows.index(window)]
        covered = any(each.is_on_screen and (each.frame & window.frame).area for each in above)
        await self._watch(site, turn)
        start = time.monotonic()
        (seen,) = await self._memory.scan(desk, [window], urgent=False)
        if covered and seen.row and seen.row.source == "ocr":  # to be pictured, it had to draw itself anew
            await self._watch(site, turn)
        # A blinking cursor or a video brings no new text, and is looked at ever more rarely.
        rest = max(_SHORTEST_REST if seen.new_lines else 2 * turn.rest, _REST_FACTOR * (time.monotonic() - start))
        turn.rest = min(max(rest, _SHORTEST_REST), _LONGEST_REST)
        turn.not_before = time.monotonic() + turn.rest

    async def _watch(self, site: Site, turn: _Turn) -> None:
        turn.watched = True
        try:
            await self._action.run(reading.watch, site)
        except LatticesError:
            turn.watched = False
            raise

    def _outlast(self, action_ended: asyncio.Task[None]) -> None:
        """Action's watches end with it."""

        def start_over(ended: asyncio.Task[None]) -> None:
            for turn in self._turns.values():
                turn.watched, turn.not_before = False, time.monotonic() + _AFTER_A_FAILURE
            self._woken.set()

        if action_ended is not self._action_ended:
            self._action_ended = action_ended
            action_ended.add_done_callback(start_over)
