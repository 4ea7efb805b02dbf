"""Finding the projects under some folders. Nothing is run.

A folder is listed again only when its own timestamp has moved, and a project is read again only when one of its
files has, so a scan that finds nothing new costs one `stat` a folder.
"""

import os
import re
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lattices.core.api import LatticesError, Model
from lattices.core.domains.projects.detection import Detection
from lattices.core.domains.projects.project import FILE, Project, session_name

DEPTH = 3
MOST_FOLDERS = 200_000
_SKIPPED = {"node_modules", "__pycache__"}
#: What stands for the bytes of a name that is not UTF-8. No call could name such a folder.
_NOT_TEXT = re.compile("[\udc80-\udcff]")
#: File timestamps are coarse, so one this recent may not move at the next change.
_UNSETTLED_NS = 50_000_000


class ProjectInfo(Model):
    """A folder with a .lattices.json or a git repository. `problem` names the file and line that cannot be read."""

    columns = "name path is_running pane_names dev_command problem"

    path: str
    name: str
    session_name: str
    is_running: bool
    has_config: bool
    pane_count: int
    pane_names: list[str]
    dev_command: str | None
    package_manager: str | None
    problem: str | None = None


class _Listing(NamedTuple):
    stamp: int | None
    children: list[str]
    is_project: bool


class _Reading(NamedTuple):
    listing: _Listing
    stamps: list[tuple[str, int | None]]
    info: ProjectInfo


class Scanner:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._listings: dict[str, _Listing] = {}
        self._readings: dict[str, _Reading] = {}
        self._settled = 0

    def scan(self, roots: Iterable[str]) -> list[ProjectInfo]:
        self._settled = time.time_ns() - _UNSETTLED_NS
        listings: dict[str, _Listing] = {}
        level = list(roots)
        for depth in range(DEPTH + 1):
            found = self._list(level, follow_links=not depth)
            listings |= found
            level = [child for each in found.values() for child in each.children] if depth < DEPTH else []
            if len(listings) + len(level) > MOST_FOLDERS:
                message = f"There are more than {MOST_FOLDERS} folders to look through."
                raise LatticesError("too_large", message, "Name narrower ones in the setting projects.roots.")
        self._listings = listings
        self._readings = {path: self._read(path, each) for path, each in listings.items() if each.is_project}
        return [each.info for each in self._readings.values()]

    def _list(self, folders: list[str], follow_links: bool) -> dict[str, _Listing]:
        listings, known, stat = {}, self._listings.get, os.stat
        for folder in folders:
            try:
                stamp, listing = stat(folder).st_ctime_ns, known(folder)
                if not listing or listing.stamp != stamp:
                    listing = _listing(folder, stamp if stamp < self._settled else None, follow_links)
                listings[folder] = listing
            except OSError:  # gone since, or not ours to read
                continue
        return listings

    def _read(self, path: str, listing: _Listing) -> _Reading:
        known = self._readings.get(path)
        if known and known.listing is listing and all(_stamp(file) == stamp for file, stamp in known.stamps):
            return known
        info, files = describe(Path(path))
        stamps = [(file, _stamp(file)) for file in files]
        return _Reading(listing, [(file, at if (at or 0) < self._settled else -1) for file, at in stamps], info)


def _listing(folder: str, stamp: int | None, follow_links: bool) -> _Listing:
    children, is_project = [], False
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if name[0] == ".":
                is_project = is_project or name in (FILE, ".git")
            elif entry.is_dir(follow_symlinks=follow_links) and name not in _SKIPPED and not _NOT_TEXT.search(name):
                children.append(entry.path)
    return _Listing(stamp, children, is_project)


def _stamp(file: str) -> int | None:
    try:
        return os.stat(file).st_ctime_ns
    except OSError:
        return None


def describe(folder: Path) -> tuple[ProjectInfo, list[str]]:
    """What a project is, and the files that say so."""
    info = ProjectInfo(str(folder), folder.name, session_name(folder), False, False, 0, [], None, None)
    detection = Detection(folder)
    try:
        info.has_config, info.package_manager = detection.has(FILE), detection.package_manager()
        project = Project.read(folder, detection)
        info.pane_names = [each.name or each.cmd or "shell" for each in project.panes.values()]
        info.pane_count, info.dev_command = len(project.panes), detection.dev_command
    except (LatticesError, OSError) as error:
        info.problem = error.message if isinstance(error, LatticesError) else f"{error.filename}: {error.strerror}."
    return info, [f"{folder}/{name}" for name in (*[FILE] * info.has_config, *detection.files)]
