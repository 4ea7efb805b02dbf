"""Writing a project's file, and trusting it."""

import asyncio
import os
from pathlib import Path

from lattices.core.api import Call, LatticesError, Model, PathText, verb
from lattices.core.domains.projects.detection import Detection
from lattices.core.domains.projects.importing import Import, source_for
from lattices.core.domains.projects.project import FILE, PaneSpec, Project
from lattices.core.domains.projects.trust import Trust
from lattices.core.host import configs
from lattices.core.host.files import write_atomically


class ProjectPanes(Model):
    path: str
    panes: list[PaneSpec]


class Initialised(ProjectPanes):
    """`source` is the file that the panes were imported from, and `notCarriedOver` what was left behind."""

    source: str | None = None
    not_carried_over: list[str] = []

    def __str__(self) -> str:
        width = max(len(each.name or "") for each in self.panes)
        panes = [f"  {each.name or '':{width}}  {each.cmd or ''}".rstrip() for each in self.panes]
        lost = ["Not carried over:", *(f"  {each}" for each in self.not_carried_over)] if self.not_carried_over else []
        return "\n".join([f"Wrote {self.path}" + (f" from {self.source}" if self.source else ""), *panes, *lost])


class DevCommand(Model):
    path: str
    command: str


@verb("projects.init", changes=True, positional=("path",), listing="rare")
async def init(call: Call, path: PathText = ".", source: PathText | None = None) -> Initialised:
    """Write a project's .lattices.json from its tmuxinator or tmuxp file, its Procfile, or the dev command it suggests.

    It never overwrites, and says what it could not carry over.

    path: The project's folder.
    source: The file to import, when it is not found by itself.

    $ lattices init
    $ lattices init --source ~/.config/tmuxinator/shop.yml
    """
    file = call.path(path) / FILE
    if os.path.lexists(file):
        raise LatticesError("already_exists", f"{file} is already there.", "Edit it, or delete it first.")
    return await asyncio.to_thread(_initialise, file, call.path(source) if source else None)


def _initialise(file: Path, source: Path | None) -> Initialised:
    folder = file.parent
    if folder.is_dir() and (source := source or source_for(folder)):
        imported = Import.read(source, folder)
        result, ensure = Initialised(str(file), imported.panes, str(source), imported.losses), imported.ensure
    else:
        result, ensure = Initialised(str(file), list(Project.read(folder).panes.values())), True
    write_atomically(file, configs.formatted({"ensure": ensure, "panes": result.panes}), mode=0o666)
    return result


@verb("projects.devCommand", who="person", listing="internal")
async def dev_command(call: Call, path: PathText) -> DevCommand:
    """The command that `lattices dev` runs."""
    detection = Detection(folder := call.path(path))
    command = await asyncio.to_thread(lambda: detection.dev_command)
    if not command:
        raise LatticesError("no_command", f"No file of {folder} names a dev command.", "Run `lattices start`.")
    return DevCommand(str(folder), command)


@verb("projects.trust", changes=True, who="person", positional=("path",))
async def trust(call: Call, trusted: Trust, path: PathText = ".") -> ProjectPanes:
    """Let agents launch a project's commands as they now stand, without launching them yourself.

    path: The project's folder.

    $ lattices projects trust ~/src/api
    """
    project = await asyncio.to_thread(Project.read, call.path(path))
    await trusted.grant(project)
    return ProjectPanes(str(project.folder), list(project.panes.values()))
