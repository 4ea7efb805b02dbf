"""Listing sessions."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from lattices.core.api import Model, verb
from lattices.core.domains.terminals.ports import listening, ports_of
from lattices.core.domains.terminals.survey import Survey
from lattices.core.domains.terminals.tmux import Pane
from lattices.core.domains.worktrees.git import branch_at


class PaneInfo(Model):
    """A tmux pane. Its `title` is the name that the project gave it."""

    id: str
    title: str
    current_command: str
    pid: int
    is_active: bool

    @classmethod
    def of(cls, pane: Pane) -> "PaneInfo":
        return cls(pane.id, pane.title, pane.command, pane.pid, pane.active and pane.window_active)

    def __str__(self) -> str:
        return f"{self.title} ({self.current_command})"


class Session(Model):
    """A tmux session. `path` is its project, if Lattices launched it; `wid` is the terminal that shows it.
    `ports` are the TCP ports that its programs listen on."""

    columns = "name path branch ports attached wid panes"

    name: str
    path: str | None
    attached: bool
    wid: int | None
    window_count: int
    panes: list[PaneInfo]
    branch: str | None
    ports: list[int]


class SessionList(Model):
    when_none = "No sessions. `lattices start` in a project's folder launches one."

    sessions: list[Session]


class TmuxList(Model):
    when_none = "No tmux sessions."

    sessions: list[Session]
    orphans: list[Session] | None = None


async def sessions_of(survey: Survey, wanted: Callable[[Pane], object] = lambda pane: pane.project) -> list[Session]:
    """Those whose first pane is wanted: by default, projects' sessions."""
    sessions = {name: panes for name, panes in survey.inventory.sessions.items() if wanted(panes[0])}
    return await asyncio.to_thread(_described, survey, sessions) if sessions else []


def _described(survey: Survey, sessions: dict[str, list[Pane]]) -> list[Session]:
    sockets = listening()

    def describe(name: str, panes: list[Pane]) -> Session:
        window = survey.window_of_session(name)
        about = (name, panes[0].project or None, panes[0].clients > 0, window.wid if window else None)
        pids = [each.pid for pane in panes if pane.pid for each in survey.processes.descendants(pane.pid)]
        work = (
            branch_at(Path(panes[0].project or panes[0].cwd)),
            ports_of([*pids, *(each.pid for each in panes)], sockets),
        )
        return Session(*about, len({each.window for each in panes}), list(map(PaneInfo.of, panes)), *work)

    return [describe(name, panes) for name, panes in sessions.items()]


@verb("sessions.list")
async def list_sessions(survey: Survey) -> SessionList:
    """See the project sessions that are running, with their branches, ports, panes and windows.

    $ lattices sessions list
    """
    survey.tmux.require()
    return SessionList(await sessions_of(survey))


@verb("tmux.list", listing="rare")
async def list_tmux(survey: Survey, include_orphans: bool = False) -> TmuxList:
    """See every tmux session, including those that Lattices did not launch.

    include_orphans: Also list apart, as `orphans`, those that belong to no project.

    $ lattices tmux list
    """
    survey.tmux.require()
    sessions = await sessions_of(survey, lambda pane: True)
    return TmuxList(sessions, [each for each in sessions if not each.path] if include_orphans else None)
