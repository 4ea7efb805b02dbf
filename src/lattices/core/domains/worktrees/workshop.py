"""Making a worktree ready to work in, and telling what removing it would lose."""

import asyncio
import contextlib
import tempfile
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

import msgspec

from lattices.core.api import Call, LatticesError, Service
from lattices.core.domains.history.receipts import Receipts
from lattices.core.domains.projects.project import Project
from lattices.core.domains.projects.trust import Trust
from lattices.core.domains.worktrees import copies
from lattices.core.domains.worktrees.git import Checkout, Repository, git, names
from lattices.core.domains.worktrees.store import Record, Records
from lattices.core.host import programs
from lattices.core.host.background import to_its_end
from lattices.core.host.files import shown
from lattices.core.host.locks import Locks

Branch = Annotated[str, msgspec.Meta(max_length=200, pattern=r"^[^-\x00][^\x00]*$")]
_SETUP_SECONDS = 1800
_LAST_WORDS = 1500
#: Its output goes to a file, since a server that it leaves running would hold a pipe open.
_IN_FOLDER = 'cd "$1" && exec sh -c "$2" >"$3" 2>&1'


class Workshop(Service):
    def __init__(self, records: Records, trust: Trust, receipts: Receipts) -> None:
        self.records = records
        self.trust = trust
        self._receipts = receipts
        self._turns = Locks[Path]()

    def turn(self, folder: Path) -> asyncio.Lock:
        return self._turns[folder]

    async def open(
        self, call: Call, source: Project, branch: str, env: programs.Environment, port: int | None = None
    ) -> Project:
        """The project in a branch's worktree, which is made and set up first if it has to be."""
        await self.trust.admit(call, source)
        folder = await self._checkout(call, source, branch, env)
        async with self.turn(folder):
            record = await self.records.enrol(folder, port)
            if not record.ready_at:
                await self._set_up(call, source, record, env)
        project = await asyncio.to_thread(Project.read, folder)
        if project.digest == source.digest and await self.trust.holds(source):
            await self.trust.grant(project)
        return project

    @contextlib.asynccontextmanager
    async def repository(self, project: Path, env: programs.Environment) -> AsyncIterator[Repository]:
        """A git that lists or adds worktrees fails when it meets one that another is half-way through adding."""
        shared = project / (await git(project, env, "rev-parse", "--git-common-dir")).removesuffix("\n")
        async with self.turn(shared.resolve()):
            yield await Repository.around(project, env)

    async def _checkout(self, call: Call, source: Project, branch: str, env: programs.Environment) -> Path:
        async with self.repository(source.folder, env) as repository:
            found = repository.of(branch)
            if found and not found.root.exists():
                await repository.remove(found)
                found = None
            # One that is cut short is left locked and half checked out.
            root = found.root if found else await to_its_end(repository.add(branch, source.folder))
            folder = root / repository.inside
            if not found:
                await self.records.forget(folder)
                await self._receipts.note(call, f"Made the worktree {root}")
        if not folder.is_dir():
            raise LatticesError("project_not_found", f"{branch} has no {repository.inside}.", "Commit it there first.")
        return folder

    async def _set_up(self, call: Call, source: Project, record: Record, env: programs.Environment) -> None:
        folder = Path(record.folder)

        def copy() -> list[str]:
            # A copy that changed since a set-up failed may be how the person mended it.
            earlier = (each for each in record.copies if copies.lies_in(folder, each))
            unchanged = [each for each in earlier if copies.is_spare(source.folder / each, folder / each, 0)]
            return unchanged + copies.copy(source, folder)

        record = record._replace(copied="".join(f"{shown(each)}\0" for each in await asyncio.to_thread(copy)))
        if command := source.file.worktree.setup:
            await self.records.keep(record)
            call.progress(f"Setting up {record.folder}: {command}")
            await _run(command, record.folder, {**env, **record.variables, "LATTICES_PROJECT": str(source.folder)})
        await self.records.keep(record._replace(ready_at=time.time_ns()))

    async def spare_copies(self, source: Project, folder: Path) -> tuple[list[Path], list[Path]]:
        """Of the untracked files that the project names, those that can be deleted and those that hold work."""
        record = await self.records.of(folder)
        copied = set(record.copies) if record else set()

        def judge() -> dict[Path, bool]:
            until = record.ready_at if record else 0
            return {
                folder / name: copies.is_spare(source.folder / name, folder / name, until * (name in copied))
                for name in copied.union(copies.named(source, folder))
                if copies.lies_in(folder, name)
            }

        verdicts = await asyncio.to_thread(judge)
        return [each for each in verdicts if verdicts[each]], [each for each in verdicts if not verdicts[each]]

    async def require_nothing_to_lose(self, source: Project, repository: Repository, checkout: Checkout) -> list[Path]:
        """Returns the untracked copies that would stand in git's way."""
        spare, edited = await self.spare_copies(source, checkout.root / repository.inside)
        tracked = {checkout.root / each for each in await names(checkout.root, repository.env, "ls-files")}
        spare = [each for each in spare if each not in tracked]
        work = [*await repository.uncommitted(checkout), *await repository.out_of_sight(checkout)]
        changed = {checkout.root / each for each in work} - {*spare}
        if changed := changed | ({*edited} - tracked):
            files = sorted(shown(each.relative_to(checkout.root)) for each in changed)
            message = f"{checkout.root} has work that is not committed: {_some(files)}."
            raise LatticesError("worktree_dirty", message, "Commit or delete it first.", files[:100])
        if commits := await repository.unpushed(checkout):
            message = f"{checkout.branch} has commits that are neither pushed nor merged: {_some(commits)}."
            raise LatticesError("worktree_unpushed", message, "Push or merge the branch first.", commits[:100])
        if await repository.has_submodules(checkout):
            message = f"{checkout.root} has submodules, whose commits would go with it."
            raise LatticesError("worktree_has_submodules", message, "Push them, then remove it with --force.")
        return spare


def _some(things: list[str]) -> str:
    return ", ".join(things[:3]) + f" and {len(things) - 3} more" * (len(things) > 3)


async def _run(command: str, folder: str, env: programs.Environment) -> None:
    with tempfile.NamedTemporaryFile() as output:
        done = await programs.run(
            ["sh", "-c", _IN_FOLDER, "sh", folder, command, output.name], env, timeout=_SETUP_SECONDS
        )
        output.seek(max(0, output.seek(0, 2) - _LAST_WORDS))
        said = (output.read().decode(errors="replace") + done.errors).strip()
    if done.code:
        message = f"The set-up command ended with status {done.code} in {folder}." + f"\n{said}" * bool(said)
        raise LatticesError("setup_failed", message, "The worktree is kept, and the next launch runs it again.")
