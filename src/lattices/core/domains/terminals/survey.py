"""Joining processes, tmux panes and windows."""

import asyncio
import contextlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from lattices.core.api import Call, Derived, LatticesError
from lattices.core.desktop.scene import Scene, Window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.terminals.process_table import Process, ProcessTable
from lattices.core.domains.terminals.tmux import Inventory, Pane, Tmux


@dataclass
class Survey(Derived):
    """What runs where. It works without a desktop and without tmux, and then links less."""

    tmux: Tmux
    inventory: Inventory
    processes: ProcessTable
    scene: Scene

    @classmethod
    async def provide(cls, call: Call, desks: Desks, tmux: Tmux) -> Self:
        scene = Scene()
        with contextlib.suppress(LatticesError):
            scene = await (await desks.window_system(await desks.seat(call, tmux.desktop))).scene()
        reading = asyncio.create_task(asyncio.to_thread(ProcessTable))
        inventory = await tmux.inventory_if_installed()
        return cls(tmux, inventory, await reading, scene)

    @classmethod
    async def of(cls, desk: Desk) -> Self:
        return await cls.provide(desk.call, desk.desks, await Tmux.provide(desk.call, desk.desks, desk.named))

    def pane_of(self, pid: int) -> Pane | None:
        return next((self._panes[each.pid] for each in self.processes.lineage(pid) if each.pid in self._panes), None)

    def window_of(self, pid: int) -> Window | None:
        """The window that a process shows itself in: its own, its terminal's, or that of its tmux session."""
        pane = self.pane_of(pid)
        for process in self.processes.lineage(pid):
            if windows := self._windows.get(process.pid):
                return _own_among(windows, self.processes.by_pid[pid])
            if pane and process.pid == pane.pid:
                return self.window_of_session(pane.session)
        return None

    def window_of_session(self, session: str) -> Window | None:
        """The window with the session's tag in its title, or else the terminal that is attached to it."""
        tagged = [each for each in self.scene.windows if each.lattices_session == session]
        # A client that runs inside a pane is left out: its session could be the one being looked for.
        clients = [
            each.pid for each in self.inventory.clients if each.session == session and not self.pane_of(each.pid)
        ]
        windows = tagged or list(filter(None, map(self.window_of, clients)))
        return max(windows, key=lambda each: each.is_on_screen, default=None)

    @cached_property
    def _panes(self) -> dict[int, Pane]:
        return {each.pid: each for each in self.inventory.panes}

    @cached_property
    def _windows(self) -> dict[int | None, list[Window]]:
        windows: dict[int | None, list[Window]] = {}
        for window in self.scene.windows:
            windows.setdefault(window.pid, []).append(window)
        return windows


def _own_among(windows: list[Window], process: Process) -> Window | None:
    """One process can own many windows. A terminal tells its shells which is theirs; failing that, none is guessed."""
    if len(windows) == 1 or process.pid == windows[0].pid:
        return windows[0]
    return next((each for each in windows if str(each.wid) == process.variable("WINDOWID")), None)
