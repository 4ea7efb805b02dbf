"""Each caller's current run, and the steps that are added to it."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar

import msgspec

from lattices.core.api import Call, Event, Events, LatticesError, Peer, Service
from lattices.core.domains.runs.folders import FORMAT, RUN_ID, Run, State, new_id, newest_first, prune, timestamp
from lattices.core.domains.runs.folders import Step as Step
from lattices.core.host.settings import Setting, Settings
from lattices.core.link import home

log = logging.getLogger(__name__)

MOST_MEGABYTES = Setting[float](
    "runs.maxMegabytes",
    Annotated[float, msgspec.Meta(gt=0, le=1e9)],
    1000,
    "The disk space for runs. The oldest are removed past it, and one recording may take half.",
)
MOST_RUNS = Setting[int]("runs.keep", Annotated[int, msgspec.Meta(ge=1)], 200, "How many runs are kept.")
#: A longer run continues in a new one.
MOST_STEPS = 5000
#: A run that belongs to no connection is over when it has had no step for this long.
IDLE_SECONDS = 1800
_ADDED_BETWEEN_PRUNINGS = 100
_LONGEST_SUMMARY = 1000


class RunChanged(Event):
    """A run began, took its first step, or ended."""

    event: ClassVar[str] = "runs.changed"

    run: Run


@dataclass(eq=False)
class OpenRun:
    run: Run
    #: Begun by runs.create or a lease, rather than by a first step.
    asked_for: bool
    pictures: bool
    steps: int = 0
    used: float = field(default_factory=time.monotonic)


class Runs(Service):
    def __init__(self, settings: Settings, events: Events) -> None:
        self._settings = settings
        self._events = events
        self._of_connection: dict[Peer, OpenRun] = {}
        self._of_agent: dict[str | None, OpenRun] = {}
        self._in_use: list[str] = []
        self._has_room = True
        self._added = 0
        self._pruning: asyncio.Task[None] | None = None
        self._prune_again = False

    def folder(self, call: Call) -> Path:
        """Where the caller's current run keeps its files. A run is begun if there is none."""
        return self._current(call).run.folder

    def current(self, call: Call) -> OpenRun | None:
        self._end_idle()
        found = self._of_connection.get(call.peer) or self._of_agent.get(call.agent)
        if found and not found.run.folder.is_dir():
            self.finish(found, "completed")
            return None
        return found

    def begin(self, call: Call, title: str, *, lasting: bool, asked_for: bool = True, pictures: bool = True) -> OpenRun:
        """Start a run, which replaces the caller's current one. A lasting one is its connection's, and ends with it."""
        if previous := self._of_connection.get(call.peer) if lasting else self._of_agent.get(call.agent):
            self.finish(previous, "completed")
        name = new_id()
        run = Run(FORMAT, name, title, call.method, "created", timestamp(), home.folder("runs", name), call.agent)
        begun = OpenRun(run, asked_for, pictures)
        if lasting:
            self._of_connection[call.peer] = begun
            call.peer.on_close.append(lambda: self.finish(begun, "completed"))
        else:
            self._of_agent[call.agent] = begun
        self._save(run)
        self.make_room()
        return begun

    def finish(self, ended: OpenRun, state: State, summary: str | None = None) -> None:
        if ended.run.completed_at:
            return
        for peer in [peer for peer, each in self._of_connection.items() if each is ended]:
            del self._of_connection[peer]
        self._of_agent = {agent: each for agent, each in self._of_agent.items() if each is not ended}
        ended.run.state, ended.run.completed_at, ended.run.summary = state, timestamp(), summary
        with contextlib.suppress(OSError):
            self._save(ended.run)

    @contextlib.asynccontextmanager
    async def step(
        self,
        call: Call,
        params: dict[str, Any],
        *,
        verb: str = "",
        picture: Callable[[Path], Awaitable[object]] | None = None,
    ) -> AsyncIterator[Step]:
        """Record the body as a step of the caller's run, with its time and any error's code.

        `params` are wire names that would replay it: labels, not refs or wids. The body may fill them in,
        and calls `step.withhold` for secrets. `picture` writes a PNG to a path; only runs that keep pictures ask.
        """
        step, started = Step(verb or call.method, dict(params), timestamp()), time.monotonic()
        try:
            yield step
        except BaseException as error:
            step.error = error.code if isinstance(error, LatticesError) else "cancelled"
            # A failed act may not have learnt that its field was a password's.
            step.withhold("text", "value")
            raise
        finally:
            step.ms = round(1000 * (time.monotonic() - started))
            try:
                await self._append(self._current(call), step, None if step.error == "cancelled" else picture)
            except OSError as error:
                log.warning("A step was not recorded: %s", error)

    def get(self, id: str) -> Run:
        if RUN_ID.fullmatch(id) and (run := self._read(id)):
            return run
        raise LatticesError("run_not_found", f"There is no run {id[:100]!r}.", "runs.list shows those that are kept.")

    def all(self) -> Iterator[Run]:
        """Newest first."""
        self._end_idle()
        return filter(None, map(self._read, newest_first()))

    def meant(self, call: Call, id: str | None) -> Run:
        """The run named, or else an agent's latest, or for the person their connection's or else anyone's latest."""
        if id is not None:
            return self.get(id)
        if own := self._of_connection.get(call.peer):
            return own.run
        if latest := next((each for each in self.all() if call.agent in (None, each.agent)), None):
            return latest
        raise LatticesError("run_not_found", "You have no run yet.", "runs.create begins one.")

    async def trace(self, call: Call, id: str) -> list[Step]:
        return await asyncio.to_thread(self.meant(call, id).read_trace)

    @contextlib.contextmanager
    def kept(self, id: str) -> Iterator[None]:
        """While a large file is written into a run."""
        self._in_use.append(id)
        try:
            yield
        finally:
            self._in_use.remove(id)
            self.make_room(sparing=id)

    def grew(self) -> None:
        """A step or a small file was added."""
        self._added += 1
        if not self._added % _ADDED_BETWEEN_PRUNINGS:
            self.make_room()

    def make_room(self, sparing: str = "") -> None:
        """Remove the oldest runs that are over the limits, in the background."""

        async def until_done() -> None:
            while self._prune_again:
                self._prune_again = False
                with contextlib.suppress(LatticesError, OSError):
                    limits = self._settings.get(MOST_RUNS), self._settings.get(MOST_MEGABYTES) * 1e6
                    spare = {sparing, *self._in_use, *(each.run.id for each in self._open())}
                    self._has_room = await asyncio.to_thread(prune, newest_first(), *limits, spare)

        self._prune_again = True
        if not self._pruning or self._pruning.done():
            self._pruning = asyncio.create_task(until_done())

    async def close(self) -> None:
        for each in self._open():
            self.finish(each, "completed")

    def _open(self) -> list[OpenRun]:
        return [*self._of_connection.values(), *self._of_agent.values()]

    def _end_idle(self) -> None:
        for each in list(self._of_agent.values()):
            if time.monotonic() - each.used > IDLE_SECONDS:
                self.finish(each, "completed")

    def _current(self, call: Call) -> OpenRun:
        found = self.current(call)
        if found and found.steps >= MOST_STEPS:
            lasting = call.peer in self._of_connection
            found = self.begin(
                call, found.run.title, lasting=lasting, asked_for=found.asked_for, pictures=found.pictures
            )
        found = found or self.begin(
            call, f"Work of {call.agent or 'the person'}", lasting=False, asked_for=False, pictures=False
        )
        found.used = time.monotonic()
        return found

    async def _append(self, to: OpenRun, step: Step, picture: Callable[[Path], Awaitable[object]] | None) -> None:
        to.steps += 1
        if to.run.state == "created":
            to.run.state = "running"
            self._save(to.run)
        self.grew()
        try:
            if picture and to.pictures and self._has_room:
                path = to.run.folder / f"step-{to.steps:04}.png"
                with contextlib.suppress(LatticesError):
                    await picture(path)
                step.picture = path.name if path.exists() else None
        finally:
            step.params = {name: value for name, value in step.params.items() if value is not None}
            step.summary = step.summary[:_LONGEST_SUMMARY] if step.summary else None
            to.run.append(step)

    def _save(self, run: Run) -> None:
        run.save()
        self._events.emit(RunChanged(run))

    def _read(self, id: str) -> Run | None:
        run = Run.read(id)
        if run and not run.completed_at and all(each.run.id != id for each in self._open()):
            run.state, run.summary = "failed", "The daemon was killed during it."
        return run
