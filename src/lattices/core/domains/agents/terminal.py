"""The terminal that an agent runs in: whether the person is at it, showing it to them, and typing into it."""

import asyncio
import contextlib
import itertools
import os
import secrets
import termios
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from lattices.core.agents.screens import Screen
from lattices.core.api import Call, LatticesError
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.terminals.process_table import Process, lineage
from lattices.core.domains.terminals.survey import Survey
from lattices.core.domains.terminals.tmux import Command, Tmux, pressing
from lattices.core.host.files import open_terminal

#: Somebody who typed this many seconds ago is still there. The kernel notes a terminal's input only every 8.
RECENT = 10
_LOCAL_MODES = 3
_TO_SHOW, _BETWEEN_LOOKS = 2, 0.02


def harness_behind(hook: int | None, name: str) -> Process | None:
    """The harness that ran a hook, itself or through a shell."""
    parents = lineage(hook)
    next(parents, None)
    for process in parents:
        if name in (process.name, *(os.path.basename(word).partition(".")[0] for word in process.argv[:2])):
            return process
        if not process.is_shell:
            break
    return None


def shell_behind(pid: int | None) -> int | None:
    """The pid of the first process in a caller's terminal, which is still there when the caller has gone."""
    in_terminal = list(itertools.takewhile(lambda each: each.tty, lineage(pid)))
    return next((each.pid for each in reversed(in_terminal) if each.tty == in_terminal[0].tty), None)


def _from_desktop(call: Call, desktop: str) -> Call:
    """A started agent's programs run on a hidden desktop, but its terminal is wherever its tmux server is."""
    if call.peer.env.get("LATTICES_DESKTOP", "") == desktop:
        return call
    return replace(call, peer=replace(call.peer, env={"LATTICES_DESKTOP": desktop} if desktop else {}))


@dataclass
class AgentTerminal:
    #: A call made from inside it, which tells the desktop.
    call: Call
    desks: Desks
    pid: int
    tty: str
    pane: str | None
    #: tmux's own word for the pane's server.
    server: str

    @classmethod
    def of(cls, process: Process | None, call: Call, desks: Desks) -> Self | None:
        if not (process and process.tty):
            return None
        server = process.variable("TMUX")
        # A terminal that was opened from a pane inherits these variables too.
        host = next((each.pid for each in lineage(process.pid) if each.tty != process.tty), None)
        pane = process.variable("TMUX_PANE") if server.rsplit(",", 2)[1:2] == [str(host)] else None
        if pane and (server_process := Process.read(host or 0)):
            call = _from_desktop(call, server_process.variable("LATTICES_DESKTOP"))
        return cls(call, desks, process.pid, process.tty, pane or None, server)

    def takes_keys(self) -> bool:
        """Whether keys sent to the pane would reach the agent's own UI, and not wait there for a shell."""
        process = Process.read(self.pid) if self.pane else None
        if not process or process.tty != self.tty or process.group != process.foreground:
            return False
        try:
            with open_terminal(self.tty) as terminal:
                return not termios.tcgetattr(terminal)[_LOCAL_MODES] & termios.ICANON
        except (OSError, termios.error):
            return False

    async def tmux(self) -> Tmux:
        usual = await Tmux.provide(self.call, self.desks)
        return Tmux(usual.env | ({"TMUX": self.server} if self.pane else {}), usual.desktop)

    async def survey(self) -> Survey:
        return await Survey.provide(self.call, self.desks, await self.tmux())

    async def last_input(self) -> float:
        """When a key last came from a terminal that shows it."""
        if not self.pane:
            return os.stat(self.tty).st_atime
        showing = ("list-clients", "-F", "#{pane_id} #{client_activity}")
        clients = map(str.split, (await (await self.tmux()).run(showing)).splitlines())
        return max((float(at) for pane, at in clients if pane == self.pane), default=0)

    async def attended(self, *, typed: bool, within: float = RECENT) -> bool:
        """Whether the person is at it: its window has the focus, and they have just typed there.

        With no window to ask, as over SSH, only a key `typed` while the agent waits will do.
        """
        if time.time() - await self.last_input() > within:
            return False
        survey = await self.survey()
        window = survey.window_of(self.pid)
        return window.wid == survey.scene.active if window else typed

    async def input_line(self) -> Screen:
        """The pane, once it is certain that no prompt is open in it."""
        if not (self.pane and self.takes_keys()):
            raise LatticesError("agent_not_listening", "The agent does not have its pane's keyboard.", "Go and look.")
        cursor = ("display-message", "-p", "-t", self.pane, "#{cursor_x} #{cursor_y}")
        place, *lines = (await (await self.tmux()).run(cursor, ("capture-pane", "-p", "-t", self.pane))).split("\n")
        screen = Screen(lines, *map(int, place.split()))
        if screen.prompting:
            raise prompt_is_open()
        return screen

    async def at_rest(self, within: float) -> Screen:
        """The pane, once it shows no turn under way."""
        if (screen := await self._until(lambda screen: not screen.working, within)).working:
            raise at_work()
        return screen

    async def press(self, key: str) -> None:
        await (await self.tmux()).run(*pressing(self.pane or "", (key,)))

    async def clear(self) -> None:
        await self.press("C-c")
        await self._until(lambda screen: not screen.draft)

    async def submit(self, text: str) -> None:
        """Paste text, see it arrive in the input line, and only then press Enter."""
        before, buffer = await self.input_line(), f"lattices-{secrets.token_hex(4)}"
        paste = ("paste-buffer", "-d", "-p", "-b", buffer, "-t", self.pane or "")
        await self._send(("set-buffer", "-b", buffer, "--", text), paste)
        await self._until(lambda screen: (screen.cursor_x, screen.cursor_y) != (before.cursor_x, before.cursor_y))
        await self.press("Enter")

    async def _send(self, *commands: Command) -> None:
        # In copy mode, the keys would go to tmux instead.
        await (await self.tmux()).run(("copy-mode", "-q", "-t", self.pane or ""), *commands)

    async def _until(self, shown: Callable[[Screen], bool], within: float = _TO_SHOW) -> Screen:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(within):
                while not shown(screen := await self.input_line()):  # noqa: ASYNC110  (a pane announces nothing)
                    await asyncio.sleep(_BETWEEN_LOOKS)
                return screen
        return await self.input_line()


def at_work() -> LatticesError:
    message = "The agent is working, and a prompt could open under the keys."
    return LatticesError("agent_busy", message, "Wait for its turn to end, or stop it.")


def prompt_is_open() -> LatticesError:
    hint = "Answer it with agents.approve or agents.reject, or in its terminal."
    return LatticesError("approval_pending", "The agent is asking for approval, so nothing was typed.", hint)
