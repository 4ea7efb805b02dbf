"""Asking git about a repository and its checkouts."""

import contextlib
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from lattices.core.api import LatticesError
from lattices.core.host import programs

_PATIENCE = 600
_BRANCHES = "refs/heads/"


class Checkout(NamedTuple):
    root: Path
    head: str
    branch: str | None
    locked: bool = False


async def git(
    folder: Path, env: programs.Environment, *words: str, options: Sequence[str] = (), index: Path | None = None
) -> str:
    own = {name: value for name, value in env.items() if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")}
    own |= {"GIT_INDEX_FILE": str(index)} if index else {}
    argv = [programs.require("git", env), "--no-optional-locks", *options, "-C", str(folder), *words]
    done = await programs.run(argv, own | {"GIT_TERMINAL_PROMPT": "0", "LC_MESSAGES": "C"}, timeout=_PATIENCE)
    if "not a git repository" in done.errors:
        raise LatticesError("not_a_repository", f"{folder} is in no git repository.", "Run `git init` and commit.")
    if done.code:
        problem = done.errors.strip().partition("fatal: ")[2].partition("\n")[0] or done.errors.strip()
        raise LatticesError("git_failed", f"git {words[0]} failed: {problem[-500:]}", "Mend that, and call again.")
    return done.output


def branch_at(folder: Path) -> str | None:
    """Read from the files, since a list of sessions cannot wait for a git each."""
    with contextlib.suppress(OSError, StopIteration, ValueError):
        entry = next(each / ".git" for each in (folder, *folder.parents) if (each / ".git").exists())
        if entry.is_file():
            entry = entry.parent / entry.read_text().removeprefix("gitdir: ").strip()
        branch = (entry / "HEAD").read_text().strip().partition(f"ref: {_BRANCHES}")[2]
        return branch if branch and branch != ".invalid" else None  # the reftable format leaves that in HEAD
    return None


@dataclass
class Repository:
    env: programs.Environment
    #: The main one first.
    checkouts: list[Checkout]
    #: Where the project lies in any of them.
    inside: Path

    @classmethod
    async def around(cls, project: Path, env: programs.Environment) -> Self:
        checkouts = []
        for block in (await git(project, env, "worktree", "list", "--porcelain")).strip().split("\n\n"):
            fields = dict(line.partition(" ")[::2] for line in block.split("\n"))
            branch = fields.get("branch", "").removeprefix(_BRANCHES) or None
            checkouts.append(Checkout(Path(fields["worktree"]), fields.get("HEAD", ""), branch, "locked" in fields))
        real = project.resolve()
        ways = [real.relative_to(each.root) for each in checkouts if real.is_relative_to(each.root)]
        if not ways:  # git names a submodule's main checkout by its folder under .git
            top = Path((await git(project, env, "rev-parse", "--show-toplevel")).removesuffix("\n"))
            checkouts[0], ways = checkouts[0]._replace(root=top), [real.relative_to(top)]
        return cls(env, checkouts, min(ways, key=lambda each: len(each.parts)))

    @property
    def main(self) -> Checkout:
        return self.checkouts[0]

    def of(self, branch: str) -> Checkout | None:
        found = next((each for each in self.checkouts if each.branch == branch), None)
        if found is self.main:
            message = f"{branch} is checked out in the repository's own folder, {self.main.root}."
            raise LatticesError("branch_in_use", message, "Work there, or name another branch.")
        return found

    async def add(self, branch: str, start: Path) -> Path:
        """A new branch starts from what `start` has checked out. One that only a remote has is tracked."""
        root = self._room_for(branch)
        patterns = _BRANCHES + branch, f"refs/remotes/*/{branch}"
        refs = (await git(start, self.env, "for-each-ref", "--format=%(refname)", *patterns)).split()
        known = any(re.fullmatch(f"refs/(heads|remotes/[^/]+)/{re.escape(branch)}", each) for each in refs)
        how = ("--", str(root), branch) if known else ("-b", branch, "--", str(root), "HEAD")
        await git(start, self.env, "worktree", "add", "--quiet", *how)
        return root

    async def remove(self, checkout: Checkout, *, force: bool = False) -> None:
        await git(self.main.root, self.env, "worktree", "remove", *["--force"] * force, "--", str(checkout.root))

    async def uncommitted(self, checkout: Checkout) -> list[str]:
        asked = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
        return [each[3:] for each in (await git(checkout.root, self.env, *asked)).split("\0") if each]

    async def out_of_sight(self, checkout: Checkout) -> list[str]:
        """Work that `git status` leaves out: in files that it was told to pass over, and in ignored repositories."""
        root, found = checkout.root, []
        for entry in (await git(root, self.env, "ls-files", "-z", "-v", "--stage")).split("\0")[:-1]:
            about, name = entry.split("\t", 1)
            tag, mode, blob, _ = about.split()
            passed_over = tag != "H" and mode.startswith("100") and (root / name).is_file()
            if passed_over and (await git(root, self.env, "hash-object", "--", name)).strip() != blob:
                found.append(name)
        ignored = await git(root, self.env, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
        for name in (each for each in ignored.split("\0") if each.endswith("/")):  # git enters all other folders
            # A linked worktree's commits are kept elsewhere.
            asked = ("rev-list", "-1", "--branches", "--not", "--remotes", "--")
            commits = (root / name / ".git").is_dir() and await git(root / name, self.env, *asked)
            if commits or await self.uncommitted(checkout._replace(root=root / name)):
                found.append(name)
        return found

    async def has_submodules(self, checkout: Checkout) -> bool:
        """Any that were checked out. git removes such a worktree only by force."""
        modules = (await git(checkout.root, self.env, "rev-parse", "--git-path", "modules")).removesuffix("\n")
        entries = (await git(checkout.root, self.env, "ls-files", "-z", "--stage")).split("\0")
        links = (each.partition("\t")[2] for each in entries if each.startswith("160000"))
        return (checkout.root / modules).is_dir() or any((checkout.root / each / ".git").exists() for each in links)

    async def unpushed(self, checkout: Checkout) -> list[str]:
        """Its commits that no remote has, and the main checkout has not merged."""
        elsewhere = ("--remotes", *filter(None, [self.main.head]))
        asked = ("log", "--no-show-signature", "--format=%h %s", "HEAD", "--not", *elsewhere, "--")
        return (await git(checkout.root, self.env, *asked)).splitlines()

    def _room_for(self, branch: str) -> Path:
        holder = self.main.root.with_name(f"{self.main.root.name}.worktrees")
        plain = holder / re.sub(r"[^\w.-]", "-", branch)[:100].lstrip(".-")
        if not plain.exists() and plain != holder:
            return plain
        return holder / f"{plain.name}-{hashlib.sha256(branch.encode()).hexdigest()[:6]}"
