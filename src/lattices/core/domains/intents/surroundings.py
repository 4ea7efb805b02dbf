"""What exists to be spoken of: on the live desk, or in a snapshot of one."""

import asyncio
import contextlib
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from lattices.core.api import LatticesError, Model, Service
from lattices.core.domains.apps import entries
from lattices.core.domains.intents.declaring import Caller
from lattices.core.domains.layers.library import Library
from lattices.core.domains.layout.kinds import app_types
from lattices.core.domains.windows.presets import Presets
from lattices.core.host.login import Login
from lattices.core.phrases import Named, OpenWindow, World

#: Kinds that people tell apart and layout.distribute does not.
_FINER = {"FileManager": "files", "Email": "mail"}


class _Window(Model):
    wid: int
    app: str = ""
    title: str = ""
    display: int = 0
    lattices_session: str | None = None


class _Corner(Model):
    x: int = 0
    y: int = 0


class _Display(Model):
    frame: _Corner | None = None


class _Session(Model):
    name: str
    path: str | None = None
    wid: int | None = None


class Snapshot(Model):
    """The fields of desktop.snapshot that a plan depends on."""

    windows: list[_Window] = []
    frontmost: _Window | None = None
    displays: list[_Display] = []
    sessions: list[_Session] = []


class Surroundings(Service):
    def __init__(self, library: Library, presets: Presets, login: Login) -> None:
        self._library = library
        self._presets = presets
        self._login = login

    async def world(self, caller: Caller, given: Snapshot | None = None) -> World:
        """What is missing, such as a desktop or tmux, leaves only its own names out."""
        installed, projects, spaces, kept, live = await asyncio.gather(
            asyncio.to_thread(entries.installed, await self._login.environment()),
            _listed(caller, "projects.list", "projects"),
            _listed(caller, "spaces.list", "spaces"),
            _listed(caller, "sessions.layers.list", "layers"),
            _live(caller, given),
        )
        apps = _apps(installed)
        sessions = [Named(each.name, _project_of(each)) for each in live.sessions]
        world = World(
            windows=_windows(live, apps),
            front=next((each.wid for each in (live.frontmost, *(live.windows if given else ())) if each), None),
            projects=[Named(each.path, each.name) for each in projects],
            sessions=sessions,
            apps=[named for entry, named in apps if not entry.flag("nodisplay")],
            spaces=[Named(str(each.id), each.name) for each in spaces],
            displays=[(each.frame.x, each.frame.y) if each.frame else (0, 0) for each in live.displays],
        )
        with contextlib.suppress(LatticesError):
            world.presets = list(self._presets.file.last_good().presets)
        with contextlib.suppress(LatticesError):
            world.layers = [Named(each.id, each.label) for each in (*self._library.layers(), *self._library.layouts())]
        world.layers += [Named(each.name, each.name) for each in kept]
        return world


async def _listed(caller: Caller, method: str, field: str) -> list[Any]:
    try:
        return list(getattr(await caller.run(method), field))
    except LatticesError:
        return []


async def _live(caller: Caller, given: Snapshot | None) -> Any:
    try:
        return given or await caller.run("desktop.snapshot")
    except LatticesError as error:
        if error.code != "no_desktop":
            raise
        return Snapshot(sessions=await _listed(caller, "sessions.list", "sessions"))


def _apps(installed: Sequence[entries.Entry]) -> list[tuple[entries.Entry, Named]]:
    kinds = app_types(installed)

    def kind(entry: entries.Entry) -> str:
        finer = (_FINER[each] for each in entry.categories if each in _FINER)
        return next(finer, kinds.get(entry.id.casefold(), ""))

    return [(each, Named(each.id, each.name, kind(each))) for each in installed]


def _project_of(session: _Session) -> str:
    return PurePath(session.path).name if session.path else session.name


def _windows(snapshot: Snapshot, apps: Sequence[tuple[entries.Entry, Named]]) -> list[OpenWindow]:
    by_handle = {handle: named for entry, named in reversed(apps) for handle in entry.handles if handle}
    by_handle |= {named.id.casefold(): named for _, named in apps}
    shown = {key: _project_of(each) for each in snapshot.sessions for key in (each.name, each.wid) if key}
    windows = []
    for each in snapshot.windows:
        app = by_handle.get(each.app.casefold(), Named("", ""))
        project = shown.get(each.wid) or shown.get(each.lattices_session or "") or each.lattices_session or ""
        kind = "terminal" if project else app.kind
        windows.append(OpenWindow(each.wid, each.app, each.title, app.name, kind, project, each.display))
    return windows
