"""One project's session, for the length of one call."""

import asyncio
from dataclasses import dataclass
from typing import ClassVar, Self

from lattices.core.api import Call, Derived, Event, Events, PathText, Service
from lattices.core.domains.history.receipts import Receipt, Receipts
from lattices.core.domains.projects.project import Project
from lattices.core.domains.sessions import plans
from lattices.core.domains.sessions.panes import is_idle
from lattices.core.domains.terminals.tmux import LIST_PANES, Command, Inventory, Pane, Tmux, failure, inventory_in
from lattices.core.domains.worktrees.store import Record
from lattices.core.domains.worktrees.workshop import Branch, Workshop
from lattices.core.host.locks import Locks


class TmuxChanged(Event):
    """Lattices launched, changed or killed a session. What is done with tmux directly is not announced."""

    event: ClassVar[str] = "tmux.changed"

    session_count: int
    sessions: list[str]
    desktop: str | None = None


class SessionLog(Service):
    """Takes turns on each session, and records and announces what was done to it."""

    def __init__(self, receipts: Receipts, events: Events) -> None:
        self._receipts = receipts
        self._events = events
        self._turns = Locks[str]()

    def turn(self, session: str) -> asyncio.Lock:
        return self._turns[session]

    def announce(self, tmux: Tmux, now: Inventory) -> None:
        self._events.emit(TmuxChanged(len(now.sessions), list(now.sessions), tmux.desktop))

    async def record(self, call: Call, tmux: Tmux, did: str, session: str, now: Inventory, verified: bool) -> Receipt:
        self.announce(tmux, now)
        return await self._receipts.note(
            call, f"{did} {session}", verified=verified, desktop=tmux.desktop, session=session
        )


@dataclass
class ProjectSession(Derived):
    call: Call
    project: Project
    tmux: Tmux
    log: SessionLog
    #: As of the latest command.
    inventory: Inventory
    #: Set when the project's folder is in a worktree.
    worktree: Record | None

    @classmethod
    async def provide(cls, call: Call, workshop: Workshop, log: SessionLog, path: PathText, tmux: Tmux) -> Self:
        """The session of the project that a call names, if the caller may run its commands.

        path: The project's folder.
        """
        return await cls.of(call, workshop, log, await asyncio.to_thread(Project.read, call.path(path)), tmux)

    @classmethod
    async def of(cls, call: Call, workshop: Workshop, log: SessionLog, project: Project, tmux: Tmux) -> Self:
        await workshop.trust.admit(call, project)
        return cls(call, project, tmux, log, Inventory([], []), await workshop.records.of(project.folder))

    @property
    def name(self) -> str:
        return self.project.session

    @property
    def panes(self) -> list[Pane]:
        return self.inventory.session(self.name)

    @property
    def complete(self) -> bool:
        return self.project.panes.keys() <= {each.key for each in self.panes if not each.dead}

    async def create(self) -> bool:
        """Start the session with all its panes, in one call of tmux. False when it was already running."""
        if self.worktree and await self.worktree.port_is_taken():
            self.inventory = await self.tmux.inventory()
            if self.name in self.inventory.sessions:
                return False
            raise self.worktree.port_taken()
        variables = self.worktree.variables if self.worktree else {}
        if self.tmux.desktop and self.call.agent:  # it may type there unasked, and a shell would pass for the person
            variables = variables | {"LATTICES_AGENT": self.call.agent}
        done = await self.tmux.attempt(*plans.creating(self.project, variables), LIST_PANES, start=True)
        existed = "duplicate session" in done.errors + done.output
        self.inventory = await self.tmux.inventory() if existed else inventory_in(done.output)
        if self.name not in self.inventory.sessions:
            raise failure(done)
        return not existed

    async def resume(self) -> bool:
        """Rerun or prefill idle panes, if the project asks for that. False when there was nothing to do."""
        file = self.project.file
        commands = self.rerunning(enter=file.ensure) if file.ensure or file.prefill else []
        if commands:
            await self.run(commands)
        return bool(commands)

    async def run(self, commands: list[Command]) -> None:
        self.inventory = inventory_in(await self.tmux.run(*commands, LIST_PANES))

    def rerunning(self, *, enter: bool) -> list[Command]:
        """The commands that give each idle pane its command again."""
        declared = self.project.panes
        return [
            command
            for pane in self.panes
            if pane.key in declared and (cmd := declared[pane.key].cmd) and (enter or "\n" not in cmd) and is_idle(pane)
            for command in plans.retyping(pane.id, cmd, enter=enter)
        ]

    async def record(self, did: str, verified: bool) -> Receipt:
        return await self.log.record(self.call, self.tmux, did, self.name, self.inventory, verified)


class BranchSession(ProjectSession):
    @classmethod
    async def provide(
        cls, call: Call, workshop: Workshop, log: SessionLog, path: PathText, tmux: Tmux, worktree: Branch | None = None
    ) -> Self:
        """The session of a project, or of one of its worktrees.

        path: The project's folder.
        worktree: A branch. Work in its git worktree, made if need be, with a PORT of its own.
        """
        project = await asyncio.to_thread(Project.read, call.path(path))
        if worktree:
            tmux.require()
            project = await workshop.open(call, project, worktree, tmux.env)
        return await cls.of(call, workshop, log, project, tmux)
