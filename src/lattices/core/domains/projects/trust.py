"""Project files run commands, so an agent may launch only content that the person has launched or trusted."""

import shlex

from lattices.core.api import Call, LatticesError
from lattices.core.domains.approvals import Approvals
from lattices.core.domains.projects.project import Project
from lattices.core.host.database import Database


class Trust(Database):
    file = "trust.db"
    migrations = ("CREATE TABLE trusted (folder TEXT PRIMARY KEY, digest TEXT NOT NULL)",)

    def __init__(self, approvals: Approvals) -> None:
        super().__init__()
        self._approvals = approvals

    async def grant(self, project: Project) -> None:
        await self.query("REPLACE INTO trusted VALUES (?, ?)", str(project.folder), project.digest or "")

    async def admit(self, call: Call, project: Project, *, for_agent: bool = False) -> None:
        """Let a call run a project's commands. When the person runs them here, they are trusted from then on.

        for_agent: An agent will be started in it, which needs trust even when the project has no commands.
        """
        if not call.outsider:
            await self.grant(project)
        elif (project.digest or for_agent) and not await self.holds(project):
            commands = "\n".join(
                filter(None, [project.file.worktree.setup, *(each.cmd for each in project.panes.values())])
            )
            summary = (
                f"{'Start agents in, and run' if for_agent else 'Run'} the commands of {project.folder}\n{commands}"
            )
            subject = f"{project.folder} {project.digest}"
            self._approvals.ask(
                call, "project", summary.strip(), subject=subject, on_approve=lambda: self.grant(project)
            )
            trusting = f"lattices projects trust {shlex.quote(str(project.folder))}"
            raise LatticesError(
                "approval_required",
                f"The person has not trusted the commands of {project.folder} as they now stand.",
                f"They have been asked. Call again once they approve, or run: {trusting}",
            )

    async def holds(self, project: Project) -> bool:
        return bool(
            await self.query(
                "SELECT 1 FROM trusted WHERE folder = ? AND digest = ?", str(project.folder), project.digest or ""
            )
        )
