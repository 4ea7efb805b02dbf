"""Each run is a folder with a manifest, a trace of one step a line, and whatever files the work produced."""

import asyncio
import contextlib
import logging
import os
import re
import secrets
import time
import weakref
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec

from lattices.core.api import Call, LatticesError, Model, Peer, Service
from lattices.core.host.files import write_atomically
from lattices.core.link import home

log = logging.getLogger(__name__)

FORMAT = 1
MANIFEST, TRACE = "manifest.json", "trace.jsonl"
MOST_STEPS = 5000
#: A run that has had no step for this long is over.
IDLE_SECONDS = 1800
RUN_ID = re.compile(r"run_[0-9]{8}-[0-9]{6}_[0-9a-f]{6}")
State = Literal["created", "running", "completed", "failed"]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Step(Model):
    """One call of a run. `params` replay it, unless some were `withheld`. `picture` is relative to the run's folder."""

    columns = "at verb app summary error ms"

    verb: str
    params: dict[str, Any]
    at: str
    ms: int = 0
    summary: str | None = None
    app: str | None = None
    desktop: str | None = None
    error: str | None = None
    picture: str | None = None
    withheld: list[str] = []

    def withhold(self, *names: str) -> None:
        """Keep secret parameters out of the trace, and with them the summary, which may quote them."""
        if secret := [name for name in names if name in self.params]:
            self.params = {name: value for name, value in self.params.items() if name not in secret}
            self.withheld, self.summary = [*self.withheld, *secret], None


class Run(Model):
    """One piece of work. `source` is the verb that began it."""

    columns = "id title agent state started_at"

    version: int
    id: str
    title: str
    source: str
    state: State
    started_at: str
    artifact_directory_path: str
    agent: str | None = None
    completed_at: str | None = None
    summary: str | None = None

    @property
    def folder(self) -> Path:
        return Path(self.artifact_directory_path)


@dataclass(eq=False)
class OpenRun:
    run: Run
    #: Begun by runs.create or a lease, rather than by a first step.
    asked_for: bool
    pictures: bool
    steps: int = 0
    used: float = field(default_factory=time.monotonic)


class Runs(Service):
    def __init__(self) -> None:
        self._of_connection: weakref.WeakKeyDictionary[Peer, OpenRun] = weakref.WeakKeyDictionary()
        self._of_agent: dict[str | None, OpenRun] = {}

    def folder(self, call: Call) -> Path:
        """Where the caller's current run keeps its files. A run is begun if there is none."""
        return self._current(call).run.folder

    def current(self, call: Call) -> OpenRun | None:
        found = self._of_connection.get(call.peer) or self._of_agent.get(call.agent)
        if found and (time.monotonic() - found.used > IDLE_SECONDS or not found.run.folder.is_dir()):
            self.finish(found, "completed")
            return None
        return found

    def begin(self, call: Call, title: str, *, asked_for: bool = True, pictures: bool = True) -> OpenRun:
        """Start a run, which replaces the caller's current one. One begun on a lasting connection ends with it."""
        lasting = asked_for and call.peer.surface != "cli"
        if previous := self._of_connection.get(call.peer) if lasting else self._of_agent.get(call.agent):
            self.finish(previous, "completed")
        name = f"run_{datetime.now():%Y%m%d-%H%M%S}_{secrets.token_hex(3)}"
        run = Run(FORMAT, name, title, call.method, "created", now(), home.folder("runs", name), call.agent)
        self._save(run)
        begun = OpenRun(run, asked_for, pictures)
        if lasting:
            self._of_connection[call.peer] = begun
            call.peer.on_close.append(lambda: self.finish(begun, "completed"))
        else:
            self._of_agent[call.agent] = begun
        return begun

    def finish(self, ended: OpenRun, state: State, summary: str | None = None) -> None:
        if ended.run.completed_at:
            return
        for peer in [peer for peer, each in self._of_connection.items() if each is ended]:
            del self._of_connection[peer]
        self._of_agent = {agent: each for agent, each in self._of_agent.items() if each is not ended}
        ended.run.state, ended.run.completed_at, ended.run.summary = state, now(), summary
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
        step, started = Step(verb or call.method, dict(params), now()), time.monotonic()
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

    def get(self, call: Call, id: str) -> Run:
        """An agent reaches only its own runs, and those of the person that it is given the id of."""
        if RUN_ID.fullmatch(id) and (run := self._read(Path(home.path("runs", id)))):
            return run
        raise LatticesError("run_not_found", f"There is no run {id[:100]!r}.", "runs.list shows those that are kept.")

    async def trace(self, call: Call, id: str) -> list[Step]:
        return await asyncio.to_thread(_steps_in, self.get(call, id).folder / TRACE)

    async def close(self) -> None:
        for each in self._open():
            self.finish(each, "completed")

    def _open(self) -> list[OpenRun]:
        return [*self._of_connection.values(), *self._of_agent.values()]

    def _current(self, call: Call) -> OpenRun:
        found = self.current(call)
        if found and found.steps >= MOST_STEPS:
            found = self.begin(call, found.run.title, asked_for=found.asked_for, pictures=found.pictures)
        found = found or self.begin(call, f"Work of {call.agent or 'the person'}", asked_for=False, pictures=False)
        found.used = time.monotonic()
        return found

    async def _append(self, to: OpenRun, step: Step, picture: Callable[[Path], Awaitable[object]] | None) -> None:
        to.steps += 1
        if to.run.state == "created":
            to.run.state = "running"
            self._save(to.run)
        try:
            if picture and to.pictures:
                path = to.run.folder / f"step-{to.steps:04}.png"
                with contextlib.suppress(LatticesError):
                    await picture(path)
                step.picture = path.name if path.exists() else None
        finally:
            step.params = {name: value for name, value in step.params.items() if value is not None}
            with open(to.run.folder / TRACE, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as trace:  # noqa: ASYNC230
                trace.write(msgspec.json.encode(step) + b"\n")

    def _save(self, run: Run) -> None:
        write_atomically(run.folder / MANIFEST, msgspec.json.format(msgspec.json.encode(run)), durable=False)

    def _read(self, folder: Path) -> Run | None:
        try:
            run = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Run)
        except (OSError, msgspec.DecodeError):
            return None
        run.artifact_directory_path = str(folder)
        return run


def _steps_in(trace: Path) -> list[Step]:
    """A line that a crash cut short is left out."""
    steps = []
    for line in trace.read_bytes().splitlines() if trace.exists() else ():
        with contextlib.suppress(msgspec.DecodeError):
            steps.append(msgspec.json.decode(line, type=Step))
    return steps
