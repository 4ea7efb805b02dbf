"""The sources of a search that describe the desk as it is now."""

import asyncio
import contextlib
import math
import os
import time
from pathlib import Path

from lattices.core.desktop.scene import Window
from lattices.core.domains.projects.listing import Projects
from lattices.core.domains.projects.scanning import ProjectInfo
from lattices.core.domains.search.attention import Attention
from lattices.core.domains.search.corpus import LABEL, NAME, PLACE, SEEN, TEXT, Corpus, Entry, Field
from lattices.core.domains.search.discretion import discreet, guarded_ttys, is_private_browsing, without_echo
from lattices.core.domains.search.hits import Candidate, Hit, NextCall, Search, candidates, source
from lattices.core.domains.terminals.process_table import Process
from lattices.core.domains.terminals.survey import Survey
from lattices.core.domains.terminals.tmux import Pane
from lattices.core.domains.terminals.verbs import Terminal, terminals_of


def _place(path: str | None) -> Field:
    """The home folder's own name would match everything under it."""
    return Field("cwd", PLACE, path and path.replace(str(Path.home()), "~", 1))


def _going_to(search: Search, window: Window | None, otherwise: NextCall) -> NextCall:
    return search.call("windows.focus", wid=window.wid) if window else otherwise


@source("windows", "titles", "apps")
async def windows(search: Search) -> list[Candidate]:
    scope, now = search.scope, time.time()
    desktop, left = scope.desk.seat.name if scope.desk else "", scope.services.get(Attention).left

    def entry(window: Window) -> Entry[Window]:
        title, session = Field("title", NAME, without_echo(window.title)), window.lattices_session
        return Entry(window, Field("app", NAME * 1.02, window.app), title, Field("session", NAME, session))

    async def corpus() -> Corpus[Window]:
        return Corpus(map(entry, scope.scene.windows))

    def describe(window: Window) -> Hit:
        action, session = search.call("windows.focus", wid=window.wid), window.lattices_session
        return Hit(kind="window", title=window.title, wid=window.wid, app=window.app, session=session, action=action)

    matches = (await scope.kept("windows", scope.scene.windows, corpus, math.inf)).matches(search.query)
    if denial := scope.denial:
        matches = [each for each in matches if not (denial.covers(each.thing) or is_private_browsing(each.thing))]
    return candidates(
        matches, describe, lambda each: now if each.wid == scope.scene.active else left.get((desktop, each.wid))
    )


@source("sessions", "tmux")
async def sessions(search: Search) -> list[Candidate]:
    survey, panes = await search.scope.survey()

    async def corpus() -> Corpus[Pane]:
        firsts = (each[0] for each in survey.inventory.sessions.values())
        return Corpus(Entry(each, Field("session", NAME * 0.9, each.session), _place(each.project)) for each in firsts)

    def describe(pane: Pane) -> Hit:
        window, path = survey.window_of_session(pane.session), pane.project or None
        reading = search.call("terminals.capture", session=pane.session)
        action = _going_to(search, window, search.call("sessions.launch", path=path) if path else reading)
        wid = window.wid if window else None
        return Hit(kind="session", title=pane.session, session=pane.session, path=path, wid=wid, action=action)

    return candidates((await search.scope.kept("sessions", panes, corpus, math.inf)).matches(search.query), describe)


@source("projects")
async def projects(search: Search) -> list[Candidate]:
    known, (survey, panes) = search.scope.services.get(Projects), await search.scope.survey()

    def entry(project: ProjectInfo) -> Entry[ProjectInfo]:
        return Entry(project, Field("name", NAME * 0.7, project.name), _place(project.path))

    async def corpus() -> Corpus[ProjectInfo]:
        found, last = await known.scan(survey.tmux, [], panes.inventory), search.scope.last("projects")
        return last if last and found == [each.thing for each in last.entries] else Corpus(map(entry, found))

    def describe(project: ProjectInfo) -> Hit:
        session = project.session_name if project.is_running else None
        action = search.call("sessions.launch", path=project.path)
        return Hit(kind="project", title=project.name, path=project.path, session=session, action=action)

    sign = [(root, _changed_at(root)) for root in known.roots], {each.session for each in panes.inventory.panes}
    return candidates((await search.scope.kept("projects", sign, corpus)).matches(search.query), describe)


def _changed_at(path: str) -> float | None:
    with contextlib.suppress(OSError):
        return os.stat(path).st_mtime
    return None


@source("terminals", "tmux", "cwd", "tabs")
async def terminals(search: Search) -> list[Candidate]:
    scope, (survey, panes) = search.scope, await search.scope.survey()
    guarded = guarded_ttys(scope.services) if scope.call.agent else set()

    def entry(terminal: Terminal) -> Entry[Terminal]:
        pane = next((each for each in panes.inventory.panes if each.id == terminal.tmux_pane_id), None)
        name = Field("pane", LABEL, without_echo(pane.title) if pane else None)
        text = panes.texts.get(terminal.tmux_pane_id or "") or Field("text", TEXT, None)
        running = Field("command", LABEL, terminal.command)
        return Entry(terminal, name, running, _place(terminal.cwd), Field("session", 1, terminal.tmux_session), text)

    async def corpus() -> Corpus[Terminal]:
        last: Corpus[Terminal] | None = scope.last("terminals")
        entries = await asyncio.to_thread(lambda: list(map(entry, terminals_of(survey))))
        return last if last and entries == last.entries else Corpus(entries)

    def describe(terminal: Terminal) -> Hit:
        window, pane = survey.window_of(terminal.shell_pid), terminal.tmux_pane_id
        reading = search.call("terminals.capture", paneId=pane) if pane else None
        return Hit(
            kind="terminal",
            title=terminal.display_name,
            wid=window.wid if window else None,
            session=terminal.tmux_session,
            pane_id=pane,
            path=terminal.cwd,
            action=_going_to(search, window, reading or search.call("processes.tree", pid=terminal.shell_pid)),
        )

    matches = (await scope.kept("terminals", (panes, survey.processes), corpus)).matches(search.query)
    # A session's name narrows a search, but alone it is the session's own hit.
    shown = (each for each in matches if each.thing.tty not in guarded and each.names != ["session"])
    return candidates(shown, describe, lambda each: _changed_at(each.tty))


@source("processes")
async def processes(search: Search) -> list[Candidate]:
    survey, _ = await search.scope.survey()

    async def corpus() -> Corpus[Process]:
        return await asyncio.to_thread(_processes_of, survey)

    def describe(process: Process) -> Hit:
        window, pane = survey.window_of(process.pid), survey.pane_of(process.pid)
        return Hit(
            kind="process",
            title=process.command,
            pid=process.pid,
            wid=window.wid if window else None,
            session=pane.session if pane else None,
            pane_id=pane.id if pane else None,
            action=_going_to(search, window, search.call("processes.tree", pid=process.pid)),
        )

    matches = (await search.scope.kept("commands", survey.processes, corpus, math.inf)).matches(search.query)
    if denial := search.scope.denial:
        matches = [each for each in matches if not denial.covers_app(each.thing.command)]
    return candidates(matches, describe)


def _processes_of(survey: Survey) -> Corpus[Process]:
    """Without the kernel's threads, and the workers that a program forks of itself."""
    known, entries = survey.processes.by_pid, []
    for process in known.values():
        parent, args = known.get(process.ppid), " ".join(process.argv)
        worker = parent and (parent.argv == process.argv or " --type=" in args)
        if args and not worker and without_echo(args) == args:
            fields = Field("command", PLACE, process.command), Field("args", SEEN + 0.5, discreet(args))
            entries.append(Entry(process, *fields))
    return Corpus(entries)
