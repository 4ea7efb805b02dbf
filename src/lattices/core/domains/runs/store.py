"""Each caller's current run, and the steps that are added to it."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from lattices.core.api import Call, Event, Events, LatticesError, Peer, Service
from lattices.core.domains.runs.folders import FORMAT, RUN_ID, Run, State, new_id, newest_first, timestamp
from lattices.core.domains.runs.folders import Step as Step
from lattices.core.domains.runs.room import Room
from lattices.core.host.background import quietly
from lattices.core.host.settings import Settings
from lattices.core.link import home

log = logging.getLogger(__name__)

#: A longer run continues in a new one.
MOST_STEPS = 5000
#: A run that belongs to no connection is over when it has had no step for this long.
IDLE_SECONDS = 1800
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
        self.room = Room(settings, lambda: [each.run.id for each in self._open()])
        self._events = events
        self._of_connection: dict[Peer, OpenRun] = {}
        self._of_agent: dict[str | None, OpenRun] = {}
        self._connections: set[Peer] = set()
        self._developing: dict[asyncio.Task[None], str] = {}

    def folder(self, call: Call) -> Path:
        return self.run_of(call).folder

    def run_of(self, call: Call) -> Run:
        """The caller's current run, which is begun if there is none."""
        return self._current(call).run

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
            if call.peer not in self._connections:
                self._connections.add(call.peer)
                call.peer.on_close.append(lambda: self._hang_up(call.peer))
        else:
            self._of_agent[call.agent] = begun
        self._save(run)
        self.room.make()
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
        picture_later: bool = False,
    ) -> AsyncIterator[Step]:
        """Record the body as a step of the caller's run, with its time and any error's code.

        `params` are wire names that would replay it: labels, not refs or wids. The body may fill them in,
        and calls `step.withhold` for secrets. `picture` writes a PNG to a path; only runs that keep pictures ask.
        With `picture_later` the caller does not wait for it, though its next step does.
        """
        if self._developing and (current := self.current(call)):
            await self._pictures_taken(current.run)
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
                self._append(current := self._current(call), step, None if step.error == "cancelled" else picture)
                if not picture_later and step.picture:
                    await self._pictures_taken(current.run)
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

    async def meant(self, call: Call, id: str | None) -> Run:
        """The run named, or else an agent's latest, or for the person their connection's or else anyone's latest."""
        await self._pictures_taken(run := self._meant(call, id))
        return run

    def _meant(self, call: Call, id: str | None) -> Run:
        if id is not None:
            return self.get(id)
        if own := self._of_connection.get(call.peer):
            return own.run
        if latest := next((each for each in self.all() if call.agent in (None, each.agent)), None):
            return latest
        raise LatticesError("run_not_found", "You have no run yet.", "runs.create begins one.")

    async def trace(self, call: Call, id: str) -> list[Step]:
        return await asyncio.to_thread((await self.meant(call, id)).read_trace)

    async def close(self) -> None:
        for each in self._open():
            self.finish(each, "completed")

    def _open(self) -> list[OpenRun]:
        return [*self._of_connection.values(), *self._of_agent.values()]

    def _hang_up(self, peer: Peer) -> None:
        self._connections.remove(peer)
        if found := self._of_connection.get(peer):
            self.finish(found, "completed")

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

    def _append(self, to: OpenRun, step: Step, picture: Callable[[Path], Awaitable[object]] | None) -> None:
        to.steps += 1
        if to.run.state == "created":
            to.run.state = "running"
            self._save(to.run)
        self.room.grew()
        step.params = {name: value for name, value in step.params.items() if value is not None}
        step.summary = step.summary[:_LONGEST_SUMMARY] if step.summary else None
        if picture and to.pictures and self.room.left:
            step.picture = f"step-{to.steps:04}.png"
            task = asyncio.create_task(quietly(picture(to.run.folder / step.picture)))
            self._developing[task] = to.run.id
            task.add_done_callback(self._developing.pop)
        to.run.append(step)

    async def _pictures_taken(self, run: Run) -> None:
        if tasks := [task for task, name in self._developing.items() if name == run.id]:
            await asyncio.wait(tasks)

    def _save(self, run: Run) -> None:
        run.save()
        self._events.emit(RunChanged(run))

    def _read(self, id: str) -> Run | None:
        run = Run.read(id)
        if run and not run.completed_at and all(each.run.id != id for each in self._open()):
            run.state, run.summary = "failed", "The daemon was killed during it."
        return run
