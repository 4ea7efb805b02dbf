"""What a checkout holds that it did not start with: commits, edits and new files, as one diff."""

import asyncio
import contextlib
import itertools
import re
import shutil
import tempfile
from pathlib import Path

from lattices.core.api import LatticesError, Model
from lattices.core.domains.worktrees.git import Repository, git
from lattices.core.host.background import quietly
from lattices.core.host.programs import Environment

MOST_FILES = 500
#: A file with more changed lines than the first is only counted, as are those that would exceed the second.
_LINES_OF_A_FILE, _LINES_IN_ALL = 2000, 10_000
_LONGEST_PATCH = 200_000
# Whatever the person's git configuration says, this runs no program and has the usual form.
_PLAINLY = ("core.fsmonitor=false", "core.splitIndex=false", "core.safecrlf=false", "core.bigFileThreshold=1m")
_SETTINGS = [word for each in (*_PLAINLY, "diff.autoRefreshIndex=true") for word in ("-c", each)]
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--submodule=short")


class ChangedFile(Model):
    """The counts are null for a binary file or one over 1 MiB. `diff` is left out where it is too long."""

    path: str
    added: int | None
    removed: int | None
    diff: str | None = None


class Changes(Model):
    """Since the commit `base`. `more` counts the files that are not listed."""

    base: str
    files: list[ChangedFile]
    more: int = 0


async def changes_in(folder: Path, env: Environment, *, diffs: bool) -> Changes:
    top, index = await asyncio.gather(
        *(git(folder, env, "rev-parse", *asked) for asked in (["--show-toplevel"], ["--git-path", "index"]))
    )
    root = Path(top.removesuffix("\n"))
    with tempfile.TemporaryDirectory() as scratch:
        # New files show once an index knows of them, and the agent's own must stay as it is.
        copy = Path(scratch, "index")
        with contextlib.suppress(FileNotFoundError):
            await asyncio.to_thread(shutil.copy2, folder / index.removesuffix("\n"), copy)

        async def ask(*words: str) -> str:
            return await git(root, env, *words, options=[*_SETTINGS, "--literal-pathspecs"], index=copy)

        # It goes on past a nested repository with no commit, and then fails.
        adding = quietly(ask("add", "--intent-to-add", "--ignore-errors", "."))
        base, _ = await asyncio.gather(_base(root, env), adding)
        rows = [each.split("\t", 2) for each in (await ask(*_DIFF, "--numstat", "-z", base, "--")).split("\0") if each]
        files = [ChangedFile(path, _count(added), _count(removed)) for added, removed, path in rows[:MOST_FILES]]
        if diffs and (short := _short(files)):
            _attach(short, await ask(*_DIFF, base, "--", *(each.path for each in short)))
    return Changes(base, files, len(rows) - len(files))


async def _base(root: Path, env: Environment) -> str:
    """Where a worktree left the main checkout, or where the main checkout left its upstream."""
    main = (await Repository.around(root, env)).main
    for other in ("@{upstream}" if main.root == root else main.head, "HEAD"):
        with contextlib.suppress(LatticesError):
            return (await git(root, env, "merge-base", "HEAD", other)).strip()
    return (await git(root, env, "hash-object", "-t", "tree", "/dev/null")).strip()


def _count(lines: str) -> int | None:
    return int(lines) if lines.isdigit() else None


def _short(files: list[ChangedFile]) -> list[ChangedFile]:
    chosen, room = [], _LINES_IN_ALL
    for each in files:
        lines = (each.added or 0) + (each.removed or 0)
        if 0 < lines <= min(room, _LINES_OF_A_FILE) and "\ufffd" not in each.path:
            chosen.append(each)
            room -= lines
    return chosen


def _attach(files: list[ChangedFile], patch: str) -> None:
    """A file that became a link has two sections. If the agent changed the list meanwhile, no diff is shown."""
    sections = re.split(r"(?m)^(?=diff --git )", patch)[1:]
    patches = ["".join(same) for _, same in itertools.groupby(sections, lambda each: each.partition("\n")[0])]
    for file, text in zip(files, patches, strict=True) if len(files) == len(patches) else ():
        file.diff = text[text.find("\n@@") + 1 :] if len(text) <= _LONGEST_PATCH else None
