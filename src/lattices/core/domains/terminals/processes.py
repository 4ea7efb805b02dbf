"""Developers' processes, linked to their panes and windows."""

import asyncio
import re

from lattices.core.api import LatticesError, Model, verb
from lattices.core.domains.terminals.process_table import Process
from lattices.core.domains.terminals.survey import Survey

_OF_DEVELOPERS = re.compile(
    r"claude|codex|node|bun|deno|python[\d.]*|ruby|go|cargo|n?vim|npm|npx|pnpm|yarn|swift|make|just|git|uv|java"
)


class ProcessInfo(Model):
    columns = "pid command args cwd tmux_session window_id"

    pid: int
    ppid: int
    command: str
    args: str
    cwd: str | None
    tty: str | None
    tmux_session: str | None
    tmux_pane_id: str | None
    window_id: int | None

    @classmethod
    def of(cls, process: Process, survey: Survey) -> "ProcessInfo":
        pane, window = survey.pane_of(process.pid), survey.window_of(process.pid)
        about = (process.pid, process.ppid, process.command, " ".join(process.argv).strip(), process.cwd, process.tty)
        return cls(*about, pane.session if pane else None, pane.id if pane else None, window.wid if window else None)


class ProcessList(Model):
    when_none = "No such processes."

    processes: list[ProcessInfo]


@verb("processes.list", positional=("command",))
async def list_processes(survey: Survey, command: str | None = None) -> ProcessList:
    """Find developers' processes (agents, servers, builds, editors), each with its tmux pane and window.

    command: Instead, any of your processes with this in its program's name.

    $ lattices processes list node
    """

    def wanted(process: Process) -> bool:
        name = process.command.casefold()
        return command.casefold() in name if command else bool(_OF_DEVELOPERS.fullmatch(name))

    found = filter(wanted, survey.processes.by_pid.values())
    return ProcessList(await asyncio.to_thread(lambda: [ProcessInfo.of(each, survey) for each in found]))


@verb("processes.tree", positional=("pid",), listing="rare")
async def tree(survey: Survey, pid: int) -> ProcessList:
    """See all that a process has started, each parent before its children.

    pid: The process.

    $ lattices processes tree 4242
    """
    if pid not in survey.processes.by_pid:
        raise LatticesError("process_not_found", f"You have no process {pid}.", "processes.list shows some.")
    found = survey.processes.descendants(pid)
    return ProcessList(await asyncio.to_thread(lambda: [ProcessInfo.of(each, survey) for each in found]))
