"""What runs in a pane, and stopping it."""

import asyncio
import fcntl
import sys
import termios

from lattices.core.api import Call
from lattices.core.domains.agents.guarding import GuardedTerminals
from lattices.core.domains.terminals.process_table import Process, ProcessTable
from lattices.core.domains.terminals.tmux import Pane, Tmux, pressing
from lattices.core.host import programs
from lattices.core.host.files import open_terminal

_GRACE = 0.5


def is_idle(pane: Pane) -> bool:
    """Whether a pane's own shell has the keyboard, has read all that was typed, and holds no suspended job.

    The command's name would not do: a running shell script goes by a shell's name, and so does a slow
    shell that has not yet got to the command that is waiting for it.
    """
    shell = Process.read(pane.pid)
    suspended = shell and any(each.suspended for each in shell.children())
    return _at_shell(pane) and not _unread(pane.tty) and not suspended


def is_starting(pane: Pane) -> bool:
    """Whether the pane's shell has yet to read the command that was typed for it."""
    return _at_shell(pane) and _unread(pane.tty) > 0


def _at_shell(pane: Pane) -> bool:
    shell = Process.read(pane.pid)
    return bool(shell and shell.is_shell and shell.foreground == shell.group)


def _unread(tty: str) -> int:
    with open_terminal(tty) as terminal:
        return int.from_bytes(fcntl.ioctl(terminal, termios.FIONREAD, bytes(4)), sys.byteorder)


async def interrupt(tmux: Tmux, pane: Pane) -> None:
    """Press Ctrl-C, and end whatever of the foreground job outlives that. Background jobs are left alone."""
    table = await asyncio.to_thread(ProcessTable)
    shell = table.by_pid.get(pane.pid)
    if not shell or _at_shell(pane):
        return
    leaders = [each for each in table.by_pid.values() if each.group == shell.foreground]
    job = {each.pid for leader in leaders for each in (leader, *table.descendants(leader.pid))}
    # After `exec` there is no shell to come back to, and the pane would close with its job.
    replaced = shell.foreground == shell.group
    await tmux.run(*([("respawn-pane", "-k", "-t", pane.id)] if replaced else pressing(pane.id, ("C-c",))))

    async def see_off(pid: int) -> None:
        if not await programs.ended(pid, _GRACE):
            await programs.end(pid, patience=2)

    await asyncio.gather(*map(see_off, job))


async def kill_sessions(call: Call, tmux: Tmux, guarded: GuardedTerminals, sessions: list[list[Pane]]) -> None:
    """End all of these sessions, or none. An agent may end only projects' sessions that hold no other agent."""
    for panes in sessions:
        if not panes[0].project:
            call.require_person(f"kill {panes[0].session}, which is no project's session")
        guarded.admit(call, panes, f"kill {panes[0].session}")
    guarded.dismiss([each for panes in sessions for each in panes])
    await tmux.run(*(("kill-session", "-t", panes[0].session_id) for panes in sessions))
