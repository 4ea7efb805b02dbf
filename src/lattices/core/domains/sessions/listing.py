"""Listing sessions."""

from lattices.core.api import Model, verb
from lattices.core.domains.terminals.survey import Survey
from lattices.core.domains.terminals.tmux import Pane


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
    """A tmux session. `path` is its project, if Lattices launched it; `wid` is the terminal that shows it."""

    columns = "name path attached wid panes"

    name: str
    path: str | None
    attached: bool
    wid: int | None
    window_count: int
    panes: list[PaneInfo]


class SessionList(Model):
    when_none = "No sessions. `lattices start` in a project's folder launches one."

    sessions: list[Session]


class TmuxList(Model):
    when_none = "No tmux sessions."

    sessions: list[Session]
    orphans: list[Session] | None = None


def sessions_of(survey: Survey) -> list[Session]:
    def describe(name: str, panes: list[Pane]) -> Session:
        window = survey.window_of_session(name)
        about = (name, panes[0].project or None, panes[0].clients > 0, window.wid if window else None)
        return Session(*about, len({each.window for each in panes}), list(map(PaneInfo.of, panes)))

    return [describe(name, panes) for name, panes in survey.inventory.sessions.items()]


@verb("sessions.list")
async def list_sessions(survey: Survey) -> SessionList:
    """See the project sessions that are running, with their panes and terminal windows.

    $ lattices sessions list
    """
    survey.tmux.require()
    return SessionList([each for each in sessions_of(survey) if each.path])


@verb("tmux.list")
async def list_tmux(survey: Survey, include_orphans: bool = False) -> TmuxList:
    """See every tmux session, including those that Lattices did not launch.

    include_orphans: Also list apart, as `orphans`, those that belong to no project.

    $ lattices tmux list
    """
    survey.tmux.require()
    sessions = sessions_of(survey)
    return TmuxList(sessions, [each for each in sessions if not each.path] if include_orphans else None)
