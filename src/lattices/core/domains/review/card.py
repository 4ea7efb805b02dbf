"""Everything that it takes to judge an agent's work, in one call."""

import asyncio
import contextlib
from pathlib import Path

from lattices.core.agents.models import AgentInfo
from lattices.core.agents.wording import agent_text, one_line, visible
from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.domains.computer.floor import Floors
from lattices.core.domains.notify.looking import Looking
from lattices.core.domains.review.changes import ChangedFile, Changes, changes_in
from lattices.core.domains.review.proof import proof_of
from lattices.core.domains.review.subject import Reviewed
from lattices.core.domains.runs.folders import Artifact
from lattices.core.domains.sessions.listing import sessions_of
from lattices.core.domains.terminals.ports import listening, on_every_address, ports_of
from lattices.core.domains.worktrees.git import branch_at
from lattices.core.host.login import Login

_PATIENCE = 10


class DevServer(Model):
    """It is `shared` if it listens on every address, so that a phone can reach it too."""

    url: str
    port: int
    shared: bool


class AgentCard(Model, kw_only=True):
    """`files` differ from the commit `base`, whether committed or not; `note` says why they could not be read.

    `servers` are what its session listens on, and `proof` its latest screenshots and recordings, newest first.
    `desktop` is its hidden desktop, once that has opened.
    """

    agent: AgentInfo
    folder: str | None
    branch: str | None
    base: str | None = None
    files: list[ChangedFile]
    more_files: int = 0
    servers: list[DevServer]
    proof: list[Artifact]
    desktop: str | None
    taken_over: bool
    note: str | None = None

    def __str__(self) -> str:
        facts = [("Branch", self.branch), *(("Serves", each.url) for each in self.servers), ("Desktop", self.desktop)]
        facts += [(each.kind.title(), each.path) for each in self.proof]
        files = [_told(each) for each in self.files] + [f"and {self.more_files} more"] * bool(self.more_files)
        listed = "\n".join(f"{name:<11}{one_line(value)}" for name, value in facts if value)
        return "\n\n".join(filter(None, [agent_text(self.agent), listed, "\n".join(files), self.note]))


def _told(file: ChangedFile) -> str:
    counts = "binary" if file.added is None else f"+{file.added} -{file.removed}"
    return f"{counts:<11}{one_line(file.path)}" + (f"\n{visible(file.diff)}" if file.diff else "")


async def _changes(folder: Path | None, login: Login, diffs: bool) -> Changes | str | None:
    """Or what kept them from being read, which must not cost the rest of the card."""
    try:
        async with asyncio.timeout(_PATIENCE):
            return await changes_in(folder, await login.environment(), diffs=diffs) if folder else None
    except TimeoutError:
        return f"git did not list the changes within {_PATIENCE} seconds."
    except LatticesError as error:
        return None if error.code == "not_a_repository" else str(error)


async def _servers(reviewed: Reviewed) -> list[DevServer]:
    """Its own port first. A server that was left in the background is no longer among its session's processes."""
    sockets, own = await asyncio.to_thread(listening), reviewed.info.metadata.get("port")
    ports = [port for port in sockets.values() if str(port) == own]
    with contextlib.suppress(LatticesError):
        if terminal := reviewed.terminal:
            survey = await terminal.survey()
            pane = survey.pane_of(terminal.pid)
            ports += ports_of([each.pid for each in survey.processes.descendants(terminal.pid)], sockets)
            if pane and pane.project:
                sessions = await sessions_of(survey, lambda first: first.session == pane.session)
                ports += [port for each in sessions for port in each.ports]
    shared = await asyncio.to_thread(on_every_address) if ports else set()
    return [DevServer(f"http://localhost:{port}/", port, port in shared) for port in dict.fromkeys(ports)]


@verb("agents.card", positional=("agent",), listing="rare")
async def card(call: Call, reviewed: Reviewed, login: Login, floors: Floors, diff: bool = False) -> AgentCard:
    """Review an agent's work: its branch, last message, changed files, dev URL, and latest screenshots.

    diff: Give each file's diff too.

    $ lattices agents card fix/login --diff
    """
    info, desktop = reviewed.info, reviewed.desktop.name if reviewed.desktop else None
    if reviewed.relay:
        call.require_person("review an agent of another machine")
        theirs = await reviewed.afar("agents.card", AgentCard, diff=diff)
        theirs.agent = info
        return theirs
    where = info.metadata.get("project") or info.metadata.get("cwd")
    folder = Path(where) if where and where.startswith("/") and "\0" not in where else None
    changes, servers, proof = await asyncio.gather(
        _changes(folder, login, diff), _servers(reviewed), asyncio.to_thread(proof_of, reviewed.names)
    )
    read = changes if isinstance(changes, Changes) else Changes("", [])
    return AgentCard(
        agent=info,
        folder=where,
        branch=branch_at(folder) if folder else None,
        base=read.base or None,
        files=read.files,
        more_files=read.more,
        servers=servers,
        proof=proof,
        desktop=desktop,
        taken_over=bool(desktop and floors.of(desktop).taken_over),
        note=changes if isinstance(changes, str) else None,
    )


class Glanced(Model):
    agent: str


@verb("agents.glance", changes=True, who="person", positional=("agent",), listing="rare")
async def glance(reviewed: Reviewed, looking: Looking) -> Glanced:
    """Say that you are looking at an agent, which holds its notifications for eight seconds. An open card does.

    $ lattices agents glance api
    """
    looking.glance(reviewed.info.id)
    return Glanced(reviewed.info.id)
