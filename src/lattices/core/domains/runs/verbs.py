"""Beginning runs, and reading them."""

import asyncio
import itertools
from typing import Annotated

import msgspec

from lattices.core.api import Call, Count, Model, verb
from lattices.core.desktop.scene import readable
from lattices.core.domains.runs.folders import Artifact, Run, Step
from lattices.core.domains.runs.store import Runs


class RunList(Model):
    when_none = "No runs yet. Computer and browser verbs begin one, and so does `lattices runs create`."

    runs: list[Run]


class RunDetails(Run, kw_only=True):
    """A run with its latest steps. `surfaces` are the apps that it worked in; `artifacts` leave out steps' pictures."""

    columns = ""

    steps: int
    surfaces: list[str]
    artifacts: list[Artifact]
    trace: list[Step]


@verb("runs.create", changes=True, positional=("title",), listing="rare")
async def create(
    call: Call,
    runs: Runs,
    title: Annotated[str, msgspec.Meta(min_length=1, max_length=1000)] = "Untitled",
    pictures: bool = True,
) -> Run:
    """Begin a run: your next steps, screenshots, recordings and downloads are kept together in its folder.

    title: What the work is.
    pictures: Keep a picture of each step, for its report.

    $ lattices runs create "File the expenses"
    """
    return runs.begin(call, readable(title), lasting=call.peer.surface != "cli", pictures=pictures).run


@verb("runs.list", listing="rare")
async def list_runs(runs: Runs, limit: Count = 20, agent: str | None = None) -> RunList:
    """See the latest runs, newest first.

    limit: How many.
    agent: Only this agent's.

    $ lattices runs list
    """
    return RunList(list(itertools.islice((each for each in runs.all() if agent in (None, each.agent)), limit)))


@verb("runs.get", positional=("id",), listing="rare")
async def get(call: Call, runs: Runs, id: str | None = None, limit: Count = 100) -> RunDetails:
    """Read a run: the steps that were taken and the files that they produced.

    id: By default your latest.
    limit: How many of its last steps.

    $ lattices runs get
    """
    run = await runs.meant(call, id)
    steps, artifacts = await asyncio.gather(asyncio.to_thread(run.read_trace), asyncio.to_thread(run.files))
    return RunDetails(
        **msgspec.structs.asdict(run),
        steps=len(steps),
        surfaces=list(dict.fromkeys(each.app for each in steps if each.app)),
        artifacts=[each for each in artifacts if each.kind != "step"],
        trace=steps[-limit:],
    )
