"""Writing a project's file, and trusting it."""

import asyncio
import os

import msgspec

from lattices.core.api import Call, LatticesError, Model, PathText, verb
from lattices.core.domains.projects.project import FILE, PaneSpec, Project
from lattices.core.domains.projects.trust import Trust
from lattices.core.host.files import write_atomically


class ProjectPanes(Model):
    path: str
    panes: list[PaneSpec]


@verb("projects.init", changes=True, positional=("path",), listing="rare")
async def init(call: Call, path: PathText = ".") -> ProjectPanes:
    """Write a project's .lattices.json, with a shell and the dev command that its files suggest. It never overwrites.

    path: The project's folder.

    $ lattices init
    """
    file = call.path(path) / FILE
    if os.path.lexists(file):
        raise LatticesError("already_exists", f"{file} is already there.", "Edit it, or delete it first.")
    panes = list((await asyncio.to_thread(Project.read, file.parent)).panes.values())
    content = msgspec.json.format(msgspec.json.encode({"ensure": True, "panes": panes})) + b"\n"
    await asyncio.to_thread(write_atomically, file, content, mode=0o666)
    return ProjectPanes(str(file), panes)


@verb("projects.trust", changes=True, who="person", positional=("path",))
async def trust(call: Call, trusted: Trust, path: PathText = ".") -> ProjectPanes:
    """Let agents launch a project's commands as they now stand, without launching them yourself.

    path: The project's folder.

    $ lattices projects trust ~/src/api
    """
    project = await asyncio.to_thread(Project.read, call.path(path))
    await trusted.grant(project)
    return ProjectPanes(str(project.folder), list(project.panes.values()))
