"""Terminals as the person sees them, and their text."""

import asyncio
import os
from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Self

import msgspec

from lattices.core.api import Derived, LatticesError, Model, Text, suggest, verb
from lattices.core.api.models import RARE
from lattices.core.domains.apps.emulators import TERMINAL, emulator
from lattices.core.domains.terminals.process_table import Process
from lattices.core.domains.terminals.survey import Survey
from lattices.core.domains.terminals.tmux import Inventory, Pane, Tmux
from lattices.core.host import programs
from lattices.core.host.settings import Settings


class Running(Model):
    pid: int
    command: str
    args: str


class Terminal(Model):
    """A terminal tab or tmux pane. `command` is what has its keyboard."""

    columns = "tty display_name command cwd app window_id"

    tty: str
    display_name: str
    command: str
    cwd: str | None
    shell_pid: int
    processes: list[Running]
    has_claude: bool
    app: str | None
    window_id: int | None
    window_title: str | None
    tmux_session: str | None
    tmux_pane_id: str | None


class TerminalList(Model):
    when_none = "No terminals."

    terminals: list[Terminal]


class TerminalStatus(Model):
    """`emulator` is the start of the command line that opens a terminal. `tmux` is its path, if it is installed."""

    emulator: list[str]
    tmux: str | None


class Captured(Text):
    keeps_colours = True

    session: str
    pane_id: str
    pane: str


def _terminal(tty: str, processes: list[Process], survey: Survey) -> Terminal:
    pids = {each.pid for each in processes}
    shell = next((each for each in processes if each.ppid not in pids), processes[0])
    front = next((each for each in processes if each.pid == shell.foreground), shell)
    pane = next((each for each in survey.inventory.panes if each.tty == tty), None)
    window = survey.window_of(shell.pid)
    return Terminal(
        tty=tty,
        display_name=f"{pane.session}: {pane.title}" if pane else window.title if window else tty,
        command=front.command,
        cwd=front.cwd or shell.cwd,
        shell_pid=shell.pid,
        processes=[Running(each.pid, each.command, " ".join(each.argv)) for each in processes],
        has_claude=any("claude" in map(os.path.basename, (each.name, *each.argv[:2])) for each in processes),
        app=window.app if window else None,
        window_id=window.wid if window else None,
        window_title=window.title if window else None,
        tmux_session=pane.session if pane else None,
        tmux_pane_id=pane.id if pane else None,
    )


def terminals_of(survey: Survey) -> list[Terminal]:
    """A terminal that only shows tmux is left out, since its panes stand for it."""
    on_tty = defaultdict(list)
    showing_tmux = {each.tty for each in survey.inventory.clients}
    for process in survey.processes.by_pid.values():
        if process.tty and process.tty not in showing_tmux:
            on_tty[process.tty].append(process)
    found = [_terminal(tty, processes, survey) for tty, processes in on_tty.items()]
    return [each for each in found if each.tmux_session or each.window_id or not survey.tmux.desktop]


@verb("terminals.status", listing="rare")
async def status(tmux: Tmux, settings: Settings) -> TerminalStatus:
    """Learn which terminal emulator and which tmux a session would use.

    $ lattices terminals status
    """
    return TerminalStatus(emulator(settings.get(TERMINAL), tmux.env), programs.which("tmux", tmux.env))


@verb("terminals.list")
async def list_terminals(survey: Survey) -> TerminalList:
    """See terminal tabs and tmux panes as the person does: app, folder, running command, and whether Claude runs there.

    $ lattices terminals list
    """
    return TerminalList(await asyncio.to_thread(terminals_of, survey))


@verb("terminals.search")
async def search(
    survey: Survey,
    command: str | None = None,
    cwd: str | None = None,
    app: str | None = None,
    session: str | None = None,
    has_claude: bool | None = None,
) -> TerminalList:
    """Find the terminal that runs a command or sits in a folder. Every filter given must match.

    command: Part of a command line that runs in it.
    cwd: Part of its folder's path.
    app: Part of its emulator's name.
    session: Part of its tmux session's name.
    has_claude: Whether Claude Code runs in it.

    $ lattices terminals search --command vite
    """

    def fits(terminal: Terminal) -> bool:
        running = "\n".join(f"{each.command} {each.args}" for each in terminal.processes)
        pairs = ((command, running), (cwd, terminal.cwd), (app, terminal.app), (session, terminal.tmux_session))
        texts_fit = all(part is None or part.casefold() in (whole or "").casefold() for part, whole in pairs)
        return texts_fit and has_claude in (None, terminal.has_claude)

    return TerminalList(list(filter(fits, (await list_terminals(survey)).terminals)))


@dataclass
class NamedPane(Derived):
    tmux: Tmux
    pane: Pane

    @classmethod
    async def provide(
        cls,
        tmux: Tmux,
        session: str | None = None,
        pane: str | int | None = None,
        pane_id: str | None = None,
        tty: Annotated[str, RARE] | None = None,
    ) -> Self:
        """The pane that a call names.

        session: The session.
        pane: Its name, or index from 0; by default the active one.
        pane_id: Instead, an id such as %3.
        tty: Instead, a pane's tty.
        """
        return cls(tmux, _pane(await tmux.inventory(), session, pane, pane_id, tty))

    async def read(self, lines: int, *, escape: bool = False) -> str:
        text = await self.tmux.run(
            ("capture-pane", "-p", "-J", "-t", self.pane.id, "-S", f"-{lines}", *["-e"] * escape)
        )
        return "\n".join(line.rstrip() for line in text.rstrip().split("\n")[-lines:])


@verb("terminals.capture", positional=("session", "pane"))
async def capture(
    named: NamedPane, lines: Annotated[int, msgspec.Meta(ge=1, le=10_000)] = 80, escape: Annotated[bool, RARE] = False
) -> Captured:
    """Read a tmux pane's exact text, attached or not. Better than a screenshot or OCR for terminals.

    lines: How many, counted back from the last.
    escape: Keep colours, as escape sequences.

    $ lattices terminals capture api-4c1f0e server --lines 200
    """
    return Captured(await named.read(lines, escape=escape), named.pane.session, named.pane.id, named.pane.title)


def _pane(
    inventory: Inventory, session: str | None, pane: str | int | None, pane_id: str | None, tty: str | None
) -> Pane:
    if wanted := pane_id or tty:
        if found := next((each for each in inventory.panes if wanted in (each.id, each.tty, each.tty[5:])), None):
            return found
        raise LatticesError("pane_not_found", f"No tmux pane is {wanted[:100]!r}.", "tmux.list shows them.")
    if session is None:
        raise LatticesError("invalid_params", "No pane was named.", "Give session, paneId or tty; see terminals.list.")
    panes = inventory.session(session)
    if pane is None:
        return next(each for each in panes if each.active and each.window_active)
    return panes[pane_index(pane, [each.title for each in panes])]


def pane_index(pane: str | int, names: list[str]) -> int:
    """Where a pane stands among these names, given as a name in any letter case or as an index from 0."""
    folded, wanted = [each.casefold() for each in names], str(pane).casefold()
    if isinstance(pane, str) and wanted in folded:
        return folded.index(wanted)
    if wanted in map(str, range(len(names))):
        return int(wanted)
    hint = suggest(wanted, names, f"The panes are: {', '.join(names)}.")
    raise LatticesError("pane_not_found", f"There is no pane {str(pane)[:100]!r}.", hint, names)
