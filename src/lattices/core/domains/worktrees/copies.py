"""The untracked files that a project wants in each of its worktrees."""

import filecmp
import itertools
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from lattices.core.api import LatticesError
from lattices.core.domains.projects.project import FILE, Project

MOST_FILES = 10_000


def named(project: Project, folder: Path) -> list[str]:
    """The files in a folder that the project's patterns name, and the project's own file."""
    matches = (each for pattern in (FILE, *project.file.worktree.copy) for each in folder.glob(pattern))
    found = list(itertools.islice((file for each in matches for file in _files(each)), MOST_FILES + 1))
    if len(found) > MOST_FILES:
        message = f"`worktree.copy` in {project.folder / FILE} names more than {MOST_FILES:,} files."
        raise LatticesError("too_large", message, "Have `worktree.setup` install or link them.")
    names = (each.relative_to(folder) for each in found)
    return sorted({str(each) for each in names if ".git" not in each.parts})


def copy(project: Project, folder: Path) -> list[str]:
    """Copy those that the worktree lacks, and return them."""
    copied = [each for each in named(project, project.folder) if not os.path.lexists(folder / each)]
    for name in copied:
        target = folder / name
        if not target.parent.resolve().is_relative_to(folder.resolve()):
            message = f"In {folder}, a link would take {name} out of the worktree."
            raise LatticesError("setup_failed", message, "Remove the link, or take the file out of `worktree.copy`.")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(".lattices-copy")
        draft.unlink(missing_ok=True)
        shutil.copy2(project.folder / name, draft, follow_symlinks=False)
        draft.replace(target)
    return copied


def lies_in(folder: Path, name: str) -> bool:
    """Whether the file is there, and not behind a link to a folder, which may well be the main checkout's."""
    return os.path.lexists(path := folder.resolve() / name) and path.parent.resolve() == path.parent


def is_spare(original: Path, copied: Path, untouched_until: int) -> bool:
    """Whether deleting a copy loses nothing: it is as its set-up left it, or the same as its original."""
    if copied.lstat().st_ctime_ns <= untouched_until:
        return True
    return original.is_file() and copied.is_file() and filecmp.cmp(original, copied, shallow=False)


def _files(path: Path) -> Iterator[Path]:
    if path.is_dir() and not path.is_symlink():
        for each in path.iterdir():
            yield from _files(each)
    elif path.is_file() or path.is_symlink():
        yield path
