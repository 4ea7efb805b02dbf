"""Turning screen memory on and off, scanning, and forgetting."""

import sqlite3

from lattices.core.api import LatticesError, Model, verb
from lattices.core.domains.computer.privacy import Privacy
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.history.receipts import Receipts
from lattices.core.domains.ocr import store
from lattices.core.domains.ocr.memory import DAYS, ENABLED, Memory, Seen, Skipped
from lattices.core.domains.ocr.recall import Filter, matching
from lattices.core.domains.ocr.recorder import Recorder, on_show
from lattices.core.domains.ocr.store import Store
from lattices.core.domains.search.queries import Query, QueryText
from lattices.core.domains.search.scope import Scope
from lattices.core.domains.search.times import Period, written
from lattices.core.domains.windows.targets import Wid
from lattices.core.host.settings import Settings

OFF = "Screen memory is off. The person can turn it on with `lattices ocr enable`."
_MOST_SCANNED = 50


class MemoryStatus(Model):
    """`skipped` lists the windows on show that are not read. `problem` says why none is."""

    enabled: bool
    entries: int
    bytes: int
    max_bytes: int
    retention_days: float
    oldest: str | None
    skipped: list[Skipped]
    problem: str | None = None


class Scanned(Model):
    """`windowCount` were read, and `changed` of them showed `totalBlocks` new lines."""

    window_count: int
    changed: int
    total_blocks: int
    skipped: list[Skipped]


class Forgotten(Model):
    forgotten: int


@verb("ocr.status", listing="rare")
async def status(scope: Scope, memory: Memory, recorder: Recorder, kept: Store, settings: Settings) -> MemoryStatus:
    """Learn whether screen memory is on, how much it holds, and which windows it skips.

    $ lattices ocr status
    """

    def measure(database: sqlite3.Connection) -> tuple[int, int, float | None]:
        return store.count(database), store.size(database), store.oldest(database)

    recorder.notice()
    entries, size, oldest = await kept.transact(measure) if kept.exists else (0, 0, None)
    skipped = memory.skipped_on(scope.desk, on_show(scope.scene)) if scope.desk and memory.enabled else []
    limits = (memory.most_bytes, settings.get(DAYS))
    return MemoryStatus(
        memory.enabled, entries, size, *limits, written(oldest) if oldest else None, skipped, recorder.problem
    )


@verb("ocr.enable", changes=True, who="person")
async def enable(scope: Scope, memory: Memory, recorder: Recorder, kept: Store, settings: Settings) -> MemoryStatus:
    """Start remembering the text of your windows, on this machine only, so that you and your agents can search it.

    $ lattices ocr enable
    """
    await settings.set(ENABLED, True)
    return await status(scope, memory, recorder, kept, settings)


@verb("ocr.disable", changes=True, who="person")
async def disable(scope: Scope, memory: Memory, recorder: Recorder, kept: Store, settings: Settings) -> MemoryStatus:
    """Stop remembering screen text. What is remembered stays until it expires or ocr.forget erases it.

    $ lattices ocr disable
    """
    async with memory.storing:
        await settings.set(ENABLED, False)
    return await status(scope, memory, recorder, kept, settings)


async def scan_now(scope: Scope, wid: int | None = None) -> list[Seen]:
    """What the windows show, less what is kept from the caller."""
    services, memory = scope.services, scope.services.get(Memory)
    if not memory.enabled:
        raise LatticesError("ocr_disabled", OFF, "To read a window now without remembering it, use computer.observe.")
    desk = scope.desk or await Desk.provide(scope.call, services.get(Desks), services.get(Receipts))
    await Privacy(desk, services).require_unlocked()
    services.get(Recorder).notice()
    windows = [each for each in desk.scene.windows if each.is_on_screen] if wid is None else [desk.window(wid)]
    seen = await memory.scan(desk, windows[:_MOST_SCANNED], urgent=True)
    return [each for each in seen if not (scope.call.outsider and each.row and each.row.guarded)]


@verb("ocr.scan", changes=True, backend="action", positional=("wid",), listing="rare")
async def scan(scope: Scope, wid: Wid | None = None) -> Scanned:
    """Read the windows into screen memory now, instead of a moment after they change.

    wid: Only this window.

    $ lattices ocr scan
    """
    seen = await scan_now(scope, wid)
    new = [each.new_lines for each in seen if each.row]
    return Scanned(len(new), sum(map(bool, new)), sum(new), [each.skipped for each in seen if each.skipped])


@verb("ocr.forget", destructive=True, who="person", positional=("query",))
async def forget(
    memory: Memory,
    kept: Store,
    period: Period,
    query: QueryText | None = None,
    app: str | None = None,
    wid: Wid | None = None,
    id: Wid | None = None,
    all: bool = False,
    dry_run: bool = False,
) -> Forgotten:
    """Erase remembered screen text from the disk. A text must fit everything that is given. It cannot be undone.

    query: Words that it holds, or the starts of words. Nothing is taken for a misspelling.
    app: Part of its app's name.
    wid: Its window.
    id: Its id.
    all: Everything.
    dry_run: Only count.

    $ lattices ocr forget --after 15m
    $ lattices ocr forget "birthday present"
    $ lattices ocr forget --all
    """
    if not (all or period.given or (query, app, wid, id) != (None,) * 4) or app == "":
        raise LatticesError("invalid_params", "Nothing was named.", "Give a query, app, wid, id or time, or all.")
    asked, among = (
        None if query is None else Query.parse(query),
        Filter(period.after, period.before, None, app, wid, id),
    )

    def erase(database: sqlite3.Connection) -> int:
        ids = [each.id for each in (matching(database, asked, among) if asked else among.rows(database)) if each.id]
        return len(ids) if dry_run else store.erase(database, ids)

    async with memory.storing:
        memory.forgot |= not dry_run
        return Forgotten(await kept.transact(erase) if kept.exists else 0)
