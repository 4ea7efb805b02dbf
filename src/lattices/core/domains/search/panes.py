"""A tmux server's panes and their text at one moment, and whether that moment still lasts."""

import asyncio
import contextlib
import os
import time

from lattices.core.domains.search.corpus import TEXT, Field
from lattices.core.domains.search.discretion import discreet
from lattices.core.domains.terminals.process_table import Process
from lattices.core.domains.terminals.tmux import Inventory, Pane, Tmux
from lattices.core.host import programs

#: How far back a pane is read, and all of them together.
_MOST_LINES, _ALL_LINES = 2000, 20_000


class Panes:
    def __init__(self, socket: str) -> None:
        self.inventory = Inventory([], [])
        #: By pane id.
        self.texts: dict[str, Field] = {}
        self._by_hash: dict[int, Field] = {}
        self._socket, self._server = socket, 0
        self._sign = self._sign_now()

    @classmethod
    async def read(cls, tmux: Tmux, last: "Panes | None") -> "Panes":
        self = cls(f"{tmux.env.get('TMUX_TMPDIR', '/tmp')}/tmux-{os.getuid()}/default")
        if not (os.path.exists(self._socket) and programs.which("tmux", tmux.env)):
            return self
        # The panes are most likely those of last time, so their text need not wait for the list.
        likely = last.inventory.panes if last else []
        self.inventory, texts = await tmux.inventory_with_texts(likely, _history(likely))
        if texts.keys() != {each.id for each in self.inventory.panes}:
            texts = await tmux.texts(self.inventory.panes, _history(self.inventory.panes))
        if shell := next(filter(None, (Process.read(each.pid) for each in self.inventory.panes)), None):
            self._server = shell.ppid
            self._sign = self._sign_now()
        await asyncio.to_thread(self._take, texts, last._by_hash if last else {})
        return self

    @property
    def changed(self) -> bool:
        return self._sign != self._sign_now()

    def _take(self, texts: dict[str, str], known: dict[int, Field]) -> None:
        for pane, text in texts.items():
            field = known.get(hash(text)) or Field("text", TEXT, discreet(text))
            self.texts[pane] = self._by_hash[hash(text)] = field

    def _sign_now(self) -> int | None:
        """A server that has used no processor time has neither been sent any output nor been told anything."""
        with contextlib.suppress(OSError):
            if self._server:
                return time.clock_gettime_ns(~self._server << 3 | 2)  # the clock that clock_getcpuclockid names
            return os.stat(self._socket).st_ctime_ns
        return None


def _history(panes: list[Pane]) -> int:
    return min(_MOST_LINES, _ALL_LINES // (len(panes) or 1))
