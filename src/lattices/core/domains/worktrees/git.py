"""Asking git about a repository and its checkouts."""

import contextlib
import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from lattices.core.api import LatticesError
from lattices.core.host import programs
from lattices.core.host.files import require_text, shown

_PATIENCE = 600
_BRANCHES = "refs/heads/"
#: A folder's name may hold line ends, and `worktree list -z` takes git 2.36.
_CHECKOUT = re.compile(r"worktree ((?s:.+?))\n(?:bare|HEAD ([0-9a-f]{40,}))\n((?:.+\n)*)\n")


class Checkout(NamedTuple):
    root: Path
    head: str
    branch: str | None
    locked: bool = False


async def git(
    folder: Path, env: programs.Environment, *words: str, options: Sequence[str] = (), index: Path | None = None
) -> str:
    return (await _output(folder, env, words, options, index)).decode(errors="replace")


async def names(folder: Path, env: programs.Environment, command: str, *words: str) -> list[str]:
    """A listing whose file names open their files. They need not be UTF-8, so they cannot be sent as they are."""
    return os.fsdecode(await _output(folder, env, (command, "-z", *words))).split("\0")[:-1]


async def _output(
    folder: Path,
    env: programs.Environment,
    words: Sequence[str],
    options: Sequence[str] = (),
    index: Path | None = None,
) -> bytes:
    own = {name: value for name, value in env.items() if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")}
    own |= {"GIT_INDEX_FILE": str(index)} if index else {}
    argv = [programs.require("git", env), "--no-optional-locks", *options, "-C", str(folder), *words]
    own |= {"GIT_TERMINAL_PROMPT": "0", "LC_MESSAGES": "C"}
    code, output, said = await programs.run_raw(argv, own, timeout=_PATIENCE)
    errors = said.decode(errors="replace").strip()
    if "not a git repository" in errors:
        message = f"{shown(folder)} is in no git repository."
        raise LatticesError("not_a_repository", message, "Run `git init` and commit.")
    if code:
        problem = errors.partition("fatal: ")[2].partition("\n")[0] or errors
        raise LatticesError("git_failed", f"git {words[0]} failed: {problem[-500:]}", "Mend that, and call again.")
    return output


def branch_at(folder: Path) -> str | None:
    """Read from the files, since a list of sessions cannot wait for a git each."""
    with contextlib.suppress(OSError, StopIteration, ValueError):
        entry = next(each / ".git" for each in (folder, *folder.parents) if (each / ".git").exists())
        if entry.is_file():
            entry = entry.parent / os.fsdecode(entry.read_bytes().removeprefix(b"gitdir: ").strip())
        branch = (entry / "HEAD").read_bytes().strip().decode(errors="replace").partition(f"ref: {_BRANCHES}")[2]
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
        for root, head, more in _CHECKOUT.findall(await git(project, env, "worktree", "list", "--porcelain")):
            fields = dict(line.partition(" ")[::2] for line in more.split("\n"))
            branch = fields.get("branch", "").removeprefix(_BRANCHES) or None
            checkouts.append(Checkout(Path(root), head, branch, "locked" in fields))
        real = project.resolve()
        require_text(real)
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
        refs = (await git(start, self.env, "for-each-ref", "--format=%(refname)", *patterns)).split("\n")
        known = any(re.fullmatch(f"refs/(heads|remotes/[^/]+)/{re.escape(branch)}", each) for each in refs)
        how = ("--", str(root), branch) if known else ("-b", branch, "--", str(root), "HEAD")
        await git(start, self.env, "worktree", "add", "--quiet", *how)
        return root

    async def remove(self, checkout: Checkout, *, force: bool = False) -> None:
        await git(self.main.root, self.env, "worktree", "remove", *["--force"] * force, "--", str(checkout.root))

    async def uncommitted(self, checkout: Checkout) -> list[str]:
        asked = ("status", "--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
        return [each[3:] for each in await names(checkout.root, self.env, *asked)]

    async def out_of_sight(self, checkout: Checkout) -> list[str]:
        """Work that `git status` leaves out: in files that it was told to pass over, and in ignored repositories."""
        root, found = checkout.root, []
        for entry in await names(root, self.env, "ls-files", "-v", "--stage"):
            about, name = entry.split("\t", 1)
            tag, mode, blob, _ = about.split()
            passed_over = tag != "H" and mode.startswith("100") and (root / name).is_file()
            if passed_over and (await git(root, self.env, "hash-object", "--", name)).strip() != blob:
                found.append(name)
        ignored = await names(root, self.env, "ls-files", "--others", "--ignored", "--exclude-standard")
        for name in (each for each in ignored if each.endswith("/")):  # git enters all other folders
            # A linked worktree's commits are kept elsewhere.
            asked = ("rev-list", "-1", "--branches", "--not", "--remotes", "--")
            commits = (root / name / ".git").is_dir() and await git(root / name, self.env, *asked)
            if commits or await self.uncommitted(checkout._replace(root=root / name)):
                found.append(name)
        return found

    async def has_submodules(self, checkout: Checkout) -> bool:
        """Any that were checked out. git removes such a worktree only by force."""
        modules = (await git(checkout.root, self.env, "rev-parse", "--git-path", "modules")).removesuffix("\n")
        entries = await names(checkout.root, self.env, "ls-files", "--stage")
        links = (each.partition("\t")[2] for each in entries if each.startswith("160000"))
        return (checkout.root / modules).is_dir() or any((checkout.root / each / ".git").exists() for each in links)

    async def unpushed(self, checkout: Checkout) -> list[str]:
        """Its commits that no remote has, and the main checkout has not merged."""
        elsewhere = ("--remotes", *filter(None, [self.main.head]))
        asked = ("log", "--no-show-signature", "--format=%h %s", "HEAD", "--not", *elsewhere, "--")
        return (await git(checkout.root, self.env, *asked)).split("\n")[:-1]

    def _room_for(self, branch: str) -> Path:
        holder = self.main.root.with_name(f"{self.main.root.name}.worktrees")
        plain = holder / re.sub(r"[^\w.-]", "-", branch)[:100].lstrip(".-")
        if not plain.exists() and plain != holder:
            return plain
        return holder / f"{plain.name}-{hashlib.sha256(branch.encode()).hexdigest()[:6]}"
