"""Listing, making and removing worktrees."""

import asyncio
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import msgspec

from lattices.core.api import Call, Derived, LatticesError, Model, PathText, suggest, verb
from lattices.core.domains.agents.guarding import GuardedTerminals
from lattices.core.domains.history.receipts import Receipt
from lattices.core.domains.projects.project import Project, session_name
from lattices.core.domains.sessions.panes import kill_sessions
from lattices.core.domains.sessions.session import SessionLog
from lattices.core.domains.terminals.tmux import Inventory, Tmux
from lattices.core.domains.worktrees.git import Checkout, Repository
from lattices.core.domains.worktrees.workshop import Branch, Workshop


class Worktree(Model):
    """`path` is the project's folder in it. `session` is given while that runs."""

    branch: str | None
    path: str
    port: int | None
    session: str | None

    def __str__(self) -> str:
        return self.path


class WorktreeList(Model):
    when_none = "No worktrees. `lattices start --worktree BRANCH` makes one."

    worktrees: list[Worktree]


class WorktreeRemoved(Model):
    path: str
    verified: bool
    receipt: Receipt

    def __str__(self) -> str:
        return f"{self.receipt.summary}. Its branch is kept."


@dataclass
class Source(Derived):
    project: Project
    tmux: Tmux
    workshop: Workshop

    @classmethod
    async def provide(cls, call: Call, tmux: Tmux, workshop: Workshop, path: PathText = ".") -> Self:
        """The project whose worktrees are meant.

        path: The project's folder.
        """
        return cls(await asyncio.to_thread(Project.read, call.path(path)), tmux, workshop)

    async def repository(self) -> Repository:
        async with self.workshop.repository(self.project.folder, self.tmux.env) as repository:
            return repository

    async def described(self, branch: str | None, folder: Path, running: Inventory) -> Worktree:
        record, session = await self.workshop.records.of(folder), session_name(folder)
        port = record.port if record else None
        return Worktree(branch, str(folder), port, session if session in running.sessions else None)


@verb("worktrees.list", positional=("path",), listing="rare")
async def list_worktrees(source: Source) -> WorktreeList:
    """See a project's git worktrees, with their ports and sessions.

    $ lattices worktrees list
    """
    repository, running = await asyncio.gather(source.repository(), source.tmux.inventory_if_installed())
    linked = repository.checkouts[1:]
    return WorktreeList(
        [await source.described(each.branch, each.root / repository.inside, running) for each in linked]
    )


@verb("worktrees.create", changes=True, positional=("branch", "path"), listing="rare")
async def create(
    call: Call, source: Source, branch: Branch, port: Annotated[int, msgspec.Meta(ge=1024, le=65535)] | None = None
) -> Worktree:
    """Make or adopt a branch's git worktree and set it up, with no session. sessions.launch does both.

    branch: A new one starts from what the project has checked out.
    port: Its PORT from the next launch on. By default it keeps the one that it has, or gets a free one.

    $ lattices worktrees create fix/login
    """
    project = await source.workshop.open(call, source.project, branch, source.tmux.env, port)
    return await source.described(branch, project.folder, await source.tmux.inventory_if_installed())


@verb("worktrees.remove", destructive=True, positional=("branch", "path"), listing="rare")
async def remove(
    call: Call, source: Source, log: SessionLog, guarded: GuardedTerminals, branch: Branch, force: bool = False
) -> WorktreeRemoved:
    """End a worktree's session and delete its folder, unless that holds uncommitted or unpushed work.

    branch: The worktree's branch, which is kept.
    force: Throw its uncommitted work away. Only the person may.

    $ lattices worktrees remove fix/login
    """
    if force:
        call.require_person("throw away a worktree's work")
    repository, workshop = await source.repository(), source.workshop
    checkout = _named(repository, branch)
    if checkout.locked:
        hint = f"Run: git worktree unlock {shlex.quote(str(checkout.root))}"
        raise LatticesError("worktree_locked", f"{checkout.root} is locked.", hint)
    original = await asyncio.to_thread(Project.read, repository.main.root / repository.inside)

    async def in_the_way() -> list[Path]:
        careful = not force and checkout.root.exists()
        return await workshop.require_nothing_to_lose(original, repository, checkout) if careful else []

    async with workshop.turn(folder := checkout.root / repository.inside):
        spare, running = await in_the_way(), (await source.tmux.inventory_if_installed()).sessions.values()
        if within := [each for each in running if Path(each[0].project).is_relative_to(checkout.root)]:
            await kill_sessions(call, source.tmux, guarded, within)
            spare = await in_the_way()  # what ran there may have written to the last
        for each in spare:
            each.unlink()
        await repository.remove(checkout, force=force)
        await workshop.records.forget(folder)
    gone, now = not checkout.root.exists(), await source.tmux.inventory_if_installed()
    receipt = await log.record(call, source.tmux, "Removed the worktree", session_name(folder), now, gone)
    return WorktreeRemoved(str(checkout.root), gone, receipt)


def _named(repository: Repository, branch: str) -> Checkout:
    if found := repository.of(branch):
        return found
    branches = [each.branch for each in repository.checkouts[1:] if each.branch]
    hint = suggest(branch, branches, "worktrees.list shows them.")
    raise LatticesError("worktree_not_found", f"No worktree has the branch {branch!r}.", hint, branches)
