"""Placements that the user has named, in grid.json or in a project's file."""

from pathlib import Path

from lattices.core.api import Service
from lattices.core.desktop.scene import Window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.projects.project import FILE, ProjectFile
from lattices.core.domains.terminals.survey import Survey
from lattices.core.domains.windows.placement import Grid, Region
from lattices.core.host.configs import ConfigFile, publish
from lattices.core.link import home

publish("grid", Grid)


class Presets(Service):
    def __init__(self) -> None:
        self.file = ConfigFile(home.path("grid.json"), Grid)
        # A session's name holds the hash of its folder, so it never comes to mean another.
        self._of_session: dict[str, ConfigFile[ProjectFile]] = {}

    async def of(self, desk: Desk, window: Window | None) -> dict[str, Region]:
        """The user's presets and, for a session's terminal, its project's on top."""
        session = window.lattices_session if window else None
        if session and session not in self._of_session:
            panes = (await Survey.of(desk)).inventory.sessions.get(session)
            if panes and panes[0].project:
                self._of_session[session] = ConfigFile(Path(panes[0].project, FILE), ProjectFile)
        return self.with_project(self._of_session[session].read().grid if session in self._of_session else None)

    def with_project(self, grid: Grid | None) -> dict[str, Region]:
        return self.file.last_good().regions() | (grid.regions() if grid else {})
