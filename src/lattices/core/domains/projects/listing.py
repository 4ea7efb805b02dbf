"""Listing projects."""

import asyncio
import functools
import os
from pathlib import Path

import msgspec

from lattices.core.api import Call, LatticesError, Model, PathText, Service, verb
from lattices.core.domains.projects.scanning import ProjectInfo, Scanner, describe
from lattices.core.domains.terminals.tmux import Inventory, Tmux
from lattices.core.host.background import to_its_end
from lattices.core.host.settings import Setting, Settings

ROOTS = Setting[list[str]](
    "projects.roots",
    list[str],
    ["~/dev", "~/Developer", "~/projects", "~/Projects", "~/src", "~/code"],
    "The folders under which projects are looked for, three levels deep.",
    agents_may_set=True,
)


class ProjectList(Model):
    when_none = "No projects found. `lattices projects scan FOLDER` looks under another folder."

    projects: list[ProjectInfo]


class Projects(Service):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._scanner = Scanner()
        self._turn = asyncio.Lock()

    @property
    def roots(self) -> list[str]:
        return list(map(_absolute, self._settings.get(ROOTS)))

    async def scan(self, tmux: Tmux, more_roots: list[str], inventory: Inventory | None = None) -> list[ProjectInfo]:
        """Those under the roots, and those that have a session wherever they are."""
        # A caller that goes away must not free the scanner while its thread still has it.
        return await to_its_end(self._scan(tmux, [*self.roots, *more_roots], inventory))

    async def _scan(self, tmux: Tmux, roots: list[str], known: Inventory | None) -> list[ProjectInfo]:
        found, inventory = await asyncio.gather(self._under(roots), _inventory(tmux, known))
        elsewhere = {each.project for each in inventory.panes if each.project} - {each.path for each in found}
        if elsewhere:
            found += await asyncio.to_thread(lambda: [describe(Path(each))[0] for each in elsewhere])
        running = inventory.sessions
        return [
            msgspec.structs.replace(each, is_running=True) if each.session_name in running else each
            for each in sorted(found, key=lambda each: (each.name.lower(), each.path))
        ]

    async def _under(self, roots: list[str]) -> list[ProjectInfo]:
        async with self._turn:
            return await asyncio.to_thread(self._scanner.scan, dict.fromkeys(roots))


async def _inventory(tmux: Tmux, known: Inventory | None) -> Inventory:
    return known or await tmux.inventory_if_installed()


@functools.lru_cache(64)
def _absolute(root: str) -> str:
    return os.path.normpath(os.path.join(Path.home(), os.path.expanduser(root.replace("\0", ""))))


@verb("projects.list")
async def list_projects(projects: Projects, tmux: Tmux) -> ProjectList:
    """See the person's projects, with their folders, panes and dev commands, and which are running.

    $ lattices projects list
    """
    return ProjectList(await projects.scan(tmux, []))


@verb("projects.scan", changes=True, positional=("root",), listing="rare")
async def scan(
    call: Call, projects: Projects, tmux: Tmux, settings: Settings, root: PathText | None = None
) -> ProjectList:
    """Look for projects under a folder, three levels deep, and from now on list them too. Nothing is run.

    root: By default, the folders of the setting projects.roots.

    $ lattices projects scan ~/work
    """
    if root is None:
        return ProjectList(await projects.scan(tmux, []))
    folder = call.path(root)
    if not folder.is_dir():
        raise LatticesError("project_not_found", f"{folder} is not a folder.", "Give the folder that holds projects.")
    found, roots = await projects.scan(tmux, [str(folder)]), settings.get(ROOTS)
    if str(folder) not in map(_absolute, roots):
        await settings.set(ROOTS, [*roots, str(folder)])
    inside = os.path.join(folder, "")
    return ProjectList([each for each in found if f"{each.path}/".startswith(inside)])
