"""Launching, mending and ending project sessions."""

from lattices.core.api import Call, LatticesError, Model, PathText, verb
from lattices.core.domains.agents.guarding import GuardedTerminals
from lattices.core.domains.apps.emulators import TERMINAL
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.history.receipts import Receipt, Receipts
from lattices.core.domains.projects.project import session_name
from lattices.core.domains.sessions import plans, terminal
from lattices.core.domains.sessions.listing import PaneInfo
from lattices.core.domains.sessions.panes import interrupt, is_starting, kill_sessions
from lattices.core.domains.sessions.session import BranchSession, ProjectSession, SessionLog
from lattices.core.domains.terminals.tmux import Tmux
from lattices.core.domains.terminals.verbs import pane_index
from lattices.core.domains.windows.moving import Placer
from lattices.core.domains.windows.placement import Placement, parse
from lattices.core.domains.windows.presets import Presets
from lattices.core.host.settings import Settings


class Launched(Model):
    """`verified` says that every declared pane is there. `attachCommand` shows the session in any terminal.
    A worktree's has its `path` and `port`."""

    session: str
    already_running: bool
    verified: bool
    wid: int | None
    panes: list[PaneInfo]
    attach_command: list[str]
    receipt: Receipt | None = None
    note: str | None = None
    path: str | None = None
    port: int | None = None

    def __str__(self) -> str:
        state = f"{self.session} was already running" if self.already_running else f"Launched {self.session}"
        window = f" in window {self.wid}" if self.wid else ""
        lines = [f"{state}{window}: {', '.join(each.title for each in self.panes)}", self.note]
        return "\n".join(filter(None, [*lines, self.path and f"It is in {self.path}, with PORT={self.port}."]))


class SessionChanged(Model):
    session: str
    verified: bool
    receipt: Receipt

    def __str__(self) -> str:
        return f"{self.receipt.summary}."


@verb("sessions.launch", changes=True, positional=("path",))
async def launch(
    call: Call,
    session: BranchSession,
    desks: Desks,
    receipts: Receipts,
    presets: Presets,
    settings: Settings,
    attach: bool | None = None,
    placement: Placement | None = None,
) -> Launched:
    """Start a project's tmux session (the panes of its .lattices.json, or its dev command) and show it in a terminal.

    A session that is running is only shown.

    attach: False opens no terminal. By default one opens if there is a desktop.
    placement: Where to put the terminal, as for windows.place.

    $ lattices sessions launch ~/src/api --placement left
    $ lattices sessions launch . --worktree fix/login --no-attach
    """
    if placement is not None:  # a mistyped one is refused before anything runs
        parse(placement, presets.with_project(session.project.file.grid))
    desk = note = receipt = window = None
    try:
        desk = None if attach is False else await Desk.provide(call, desks, receipts, session.tmux.desktop)
    except LatticesError as error:
        if attach or placement is not None:
            raise
        note = f"No terminal was opened. {error.message}"
    async with session.log.turn(session.name):
        created = await session.create()
        if created:
            receipt = await session.record("Launched", session.complete)
        elif await session.resume():
            receipt = await session.record("Resumed", session.complete)
        if desk:
            window = await terminal.show(desk, session, settings.get(TERMINAL))
    if desk and window and placement is not None:
        await Placer(desk, presets).place(window, placement, None)
    panes, wid = list(map(PaneInfo.of, session.panes)), window.wid if window else None
    attaching = terminal.attach_command(session)
    launched = Launched(session.name, not created, session.complete, wid, panes, attaching, receipt, note)
    if session.worktree:
        launched.path, launched.port = session.worktree.folder, session.worktree.port
    return launched


@verb("sessions.sync", changes=True, positional=("path",))
async def sync(session: ProjectSession) -> SessionChanged:
    """Mend a project's session: add missing panes, restore layout and titles, and rerun commands that have ended.

    $ lattices sessions sync .
    """
    async with session.log.turn(session.name):
        if not await session.create():
            completing = plans.completing(session.project, session.panes, set(session.project.panes))
            await session.run(session.rerunning(enter=True) + completing)
        return SessionChanged(session.name, session.complete, await session.record("Synced", session.complete))


@verb("sessions.restart", destructive=True, positional=("path", "pane"))
async def restart(session: ProjectSession, guarded: GuardedTerminals, pane: str | int = 0) -> SessionChanged:
    """Stop what runs in one pane of a project's session, such as a stuck dev server, and run its command again.

    pane: Its name, or its index in the project from 0.

    $ lattices sessions restart . server
    """
    declared = list(session.project.panes.items())
    key, spec = declared[pane_index(pane, [each.name or "" for _, each in declared])]
    if not spec.cmd:
        others = [each.name or str(index) for index, (_, each) in enumerate(declared) if each.cmd]
        hint = f"These have one: {', '.join(others)}." if others else "Give it a cmd in .lattices.json."
        raise LatticesError("no_command", f"The pane {spec.name or pane} has no command to run again.", hint, others)
    async with session.log.turn(session.name):
        session.inventory = await session.tmux.inventory()
        live = next((each for each in session.panes if each.key == key), None)
        if not live or live.dead:
            await session.run(plans.completing(session.project, session.panes, {key}))
        elif not is_starting(live):
            guarded.admit(session.call, [live], f"restart {spec.name or pane}")
            await interrupt(session.tmux, live)
            await session.run(plans.retyping(live.id, spec.cmd))
        there = any(each.key == key and not each.dead for each in session.panes)
        return SessionChanged(session.name, there, await session.record(f"Restarted {spec.name or pane} in", there))


@verb("sessions.kill", destructive=True, positional=("name",))
async def kill(
    call: Call,
    tmux: Tmux,
    log: SessionLog,
    guarded: GuardedTerminals,
    name: str | None = None,
    path: PathText | None = None,
) -> SessionChanged:
    """End a session and everything that runs in it. To keep it running out of sight, use sessions.detach.

    name: The session's exact name.
    path: Instead, its project's folder.

    $ lattices sessions kill api-4c1f0e
    $ lattices sessions kill --path .
    """
    name = _name(call, name, path)
    await kill_sessions(call, tmux, guarded, [(await tmux.inventory()).session(name)])
    now = await tmux.inventory()
    gone = name not in now.sessions
    return SessionChanged(name, gone, await log.record(call, tmux, "Killed", name, now, gone))


@verb("sessions.detach", changes=True, positional=("name",), listing="rare")
async def detach(
    call: Call, tmux: Tmux, log: SessionLog, name: str | None = None, path: PathText | None = None
) -> SessionChanged:
    """Let go of a session in every terminal that shows it. It keeps running.

    name: The session's exact name.
    path: Instead, its project's folder.

    $ lattices sessions detach api-4c1f0e
    """
    name = _name(call, name, path)
    first = (await tmux.inventory()).session(name)[0]
    if first.clients:
        await tmux.run(("detach-client", "-s", first.session_id))
    now = await tmux.inventory()
    alone = not now.session(name)[0].clients
    return SessionChanged(name, alone, await log.record(call, tmux, "Detached", name, now, alone))


def _name(call: Call, name: str | None, path: str | None) -> str:
    if name is not None and path is None:
        return name
    if path is not None and name is None:
        return session_name(call.path(path))
    raise LatticesError("invalid_params", "It is unclear which session is meant.", "Give its name or its path.")
