"""Opening the windows that a layer lacks."""

import asyncio
import re
import shlex
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lattices.core.api import Call, Derived, LatticesError
from lattices.core.desktop.scene import Window
from lattices.core.domains.approvals import Approvals
from lattices.core.domains.apps import entries
from lattices.core.domains.apps.emulators import TERMINAL, emulator
from lattices.core.domains.apps.launching import Claims, open_window
from lattices.core.domains.crew.resuming import Homecoming
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.history.facts import Facts, Topic
from lattices.core.domains.layers.library import path_of
from lattices.core.domains.layers.plans import Item, app_word
from lattices.core.domains.sessions import terminal
from lattices.core.domains.sessions.session import ProjectSession, SessionLog
from lattices.core.domains.terminals.tmux import LIST_PANES, Tmux, inventory_in
from lattices.core.domains.worktrees.workshop import Workshop
from lattices.core.host import programs
from lattices.core.host.settings import Settings

#: Opens an item's window on a desk. With no desk, it only starts the item's session.
Opening = Callable[[Desk | None], Awaitable[Window | None]]

_TRUSTED = Topic("trusted command", bool)
_MAC_OPEN = re.compile(r"""open +(?:-\w+ +)*-\w*a +(["']?)(.+?)\1""")
_URL = re.compile(r"[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_DEFAULT_BROWSER = entries.Entry("xdg-open", Path(), {"exec": "xdg-open %u"})
_PATIENCE = 20


async def trust_command(facts: Facts, command: str) -> None:
    await facts.put("", _TRUSTED, {command: True})


def as_asked(command: str, folder: Path | None) -> str:
    """A command line as the person is asked about it. It means something else in another folder."""
    return f"cd {shlex.quote(str(folder))} && {command}" if folder else command


@dataclass
class Starter(Derived):
    call: Call
    tmux: Tmux
    workshop: Workshop
    log: SessionLog
    settings: Settings
    facts: Facts
    approvals: Approvals
    homecoming: Homecoming
    installed: list[entries.Entry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    claims: Claims = field(default_factory=Claims)

    async def read_apps(self) -> None:
        self.installed = self.installed or await asyncio.to_thread(entries.installed, self.tmux.env)

    def app(self, name: str | None) -> entries.Entry | None:
        """The installed app that goes by exactly this name."""
        word = app_word(name)
        fitting = [each for each in self.installed if word and word in map(app_word, each.handles)]

        def exactness(app: entries.Entry) -> tuple[int, ...]:
            return app.flag("nodisplay"), [*map(app_word, app.handles)].index(word), len(app.words)

        return min(fitting, key=exactness, default=None)

    async def prepare(self, item: Item) -> Opening:
        """How to open an item, if the caller may. Nothing runs yet."""
        if item.project:
            session = await ProjectSession.provide(self.call, self.workshop, self.log, str(item.project), self.tmux)
            return partial(self._project, session)
        if item.folder and not item.folder.is_dir():
            raise LatticesError("project_not_found", f"{item.folder} is not a folder.", "Mend the entry.")
        if item.session:
            return partial(self._session, item.session, item.folder or Path.home())
        await self.read_apps()
        how = self._launcher(item)
        if isinstance(how, str):
            await self._admit(as_asked(how, item.folder))
            return partial(self._app, item, ["sh", "-c", how], [], item.folder)
        files = [each if _URL.match(each) else str(path_of(each)) for each in item.entry.files if each]
        argv = how.command([_as_url(item.entry.url), *files] if item.entry.url else files)
        argv = self._emulator() + argv if how.flag("terminal") else argv
        return partial(self._app, item, argv, how.handles, item.folder or path_of(how.fields.get("path")))

    def _launcher(self, item: Item) -> entries.Entry | str:
        """An installed app, or else a command line."""
        entry = item.entry
        mac = _MAC_OPEN.fullmatch(entry.launch or "")
        name = mac[2] if mac else entry.launch or entry.app
        if app := self.app(name):
            return app
        if entry.launch and not mac:
            return entry.launch
        if app := self.app(entry.app):
            return app
        if entry.url:
            # Any address but the web's can start a program, and so counts as a command.
            url = _as_url(entry.url)
            return _DEFAULT_BROWSER if url.startswith(("http://", "https://")) else shlex.join(["xdg-open", url])
        if name and "/" not in name and programs.which(name.lower(), self.tmux.env):
            return shlex.quote(name.lower())
        return entries.named(name or item.name, self.installed)

    async def _admit(self, command: str) -> None:
        """A layer's file can be edited by anyone, so an agent runs only command lines that the person has."""
        if not self.call.outsider:
            await trust_command(self.facts, command)
        elif not await self.facts.get("", _TRUSTED, command):
            grant = partial(trust_command, self.facts, command)
            self.approvals.ask(self.call, "project", f"Let agents run: {command}", on_approve=grant)
            raise LatticesError(
                "approval_required",
                f"The person has not trusted the command {command[:300]!r}.",
                "They have been asked (`lattices agents list`). Call again when they approve, or use the mode retile.",
            )

    def _emulator(self) -> list[str]:
        return emulator(self.settings.get(TERMINAL), self.tmux.env)

    async def _project(self, session: ProjectSession, desk: Desk | None) -> Window | None:
        await self._bring_worktrees_of(session)
        async with self.log.turn(session.name):
            if await self.homecoming.to_project(session) or await session.resume():
                self.log.announce(self.tmux, session.inventory)
            return await terminal.show(desk, session, self.settings.get(TERMINAL), self.claims) if desk else None

    async def _bring_worktrees_of(self, session: ProjectSession) -> None:
        """The agents that were started from a project have no window, and so no entry of their own."""
        lost = await self.homecoming.lost(self.tmux)
        theirs = [each for each in lost if each.about.get("source") == str(session.project.folder) != each.project]
        brought = await self.homecoming.bring(theirs, self.tmux)
        self.warnings += [f"{each.label} was not resumed. {each.problem}" for each in brought if each.problem]

    async def _session(self, name: str, folder: Path, desk: Desk | None) -> Window | None:
        await self.homecoming.to_session(name, folder, self.tmux)
        inventory = inventory_in(await self.tmux.run(LIST_PANES))
        self.log.announce(self.tmux, inventory)
        pane = inventory.session(name)[0]
        attach = [self.tmux.require(), "-u", "-S", pane.socket, "attach-session", "-t", pane.session_id]
        argv = self._emulator() + attach
        return await self._open(desk, argv, lambda window: not window.lattices_session, folder)

    async def _app(
        self, item: Item, argv: list[str], handles: list[str], folder: Path | None, desk: Desk | None
    ) -> Window | None:
        names, wanted = set(map(app_word, handles)), app_word(item.entry.app)

        def resembles(window: Window) -> bool:
            word = app_word(window.app)
            return bool(word) and not window.lattices_session and (word in names or wanted in word)

        return await self._open(desk, argv, resembles, folder)

    async def _open(
        self, desk: Desk | None, argv: list[str], resembles: Callable[[Window], bool], folder: Path | None
    ) -> Window | None:
        return await open_window(desk, argv, resembles, _PATIENCE, folder, self.claims) if desk else None


def _as_url(text: str) -> str:
    """An address with its scheme, so that no program takes it for a flag."""
    if re.match(r"localhost\b|[\d.]+(:\d+)?(/|$)", text):
        return f"http://{text}"
    return text if _URL.match(text) and not re.match(r"[\w.-]+:\d", text) else f"https://{text}"
