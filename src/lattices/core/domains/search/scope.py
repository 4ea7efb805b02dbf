"""What one search looks through. Each part is read again only when there is a sign that it changed."""

import asyncio
import contextlib
import os
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar, cast

from lattices.core.api import Call, Derived, LatticesError, Service
from lattices.core.api.services import Services
from lattices.core.desktop.masks import Denial
from lattices.core.desktop.scene import Scene
from lattices.core.domains.computer.privacy import private_windows
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks, chosen_desktop
from lattices.core.domains.history.receipts import Receipts
from lattices.core.domains.terminals.process_table import Process, ProcessTable
from lattices.core.domains.terminals.survey import Survey
from lattices.core.domains.terminals.tmux import Inventory, Tmux
from lattices.core.host import programs
from lattices.core.host.settings import Settings

T = TypeVar("T")

#: Some changes give no sign, such as a shell's `cd`, so nothing is taken on trust for longer than this.
_TRUSTED_SECONDS = 2
_MOST_KEPT = 32
#: How far back a pane is read, and all of them together.
_MOST_LINES, _ALL_LINES = 2000, 30_000


class Kept(Service):
    def __init__(self) -> None:
        self._kept: dict[object, tuple[float, object, Any]] = {}
        self._making: defaultdict[object, asyncio.Lock] = defaultdict(asyncio.Lock)

    def last(self, name: object) -> Any:
        return self._kept[name][2] if name in self._kept else None

    def drop(self, name: object) -> None:
        self._kept.pop(name, None)

    async def get(self, name: object, sign: object, make: Callable[[], Awaitable[T]]) -> T:
        """What was made for the same sign a moment ago, or else what `make` gives."""
        async with self._making[name]:
            at, old_sign, value = self._kept.get(name, (0, self, None))
            if old_sign != sign or time.monotonic() - at > _TRUSTED_SECONDS:
                at, value = time.monotonic(), await make()
                if len(self._kept) >= _MOST_KEPT:
                    self._kept.clear()
                self._kept[name] = at, sign, value
            return cast(T, value)


@dataclass(eq=False)
class Panes:
    """A tmux server at one moment."""

    inventory: Inventory
    #: By pane id.
    texts: dict[str, str] = field(default_factory=dict)
    server: int | None = None
    socket: str = ""
    _sign: object = None

    @classmethod
    async def read(cls, tmux: Tmux) -> Self:
        socket = f"{tmux.env.get('TMUX_TMPDIR', '/tmp')}/tmux-{os.getuid()}/default"
        self = cls(Inventory([], []), socket=socket)
        self._sign = self._sign_now()
        if os.path.exists(socket) and programs.which("tmux", tmux.env):
            self.inventory = await tmux.inventory()
        if panes := self.inventory.panes:
            self.texts = await tmux.texts(panes, history=min(_MOST_LINES, _ALL_LINES // len(panes)))
            self.server = next((each.ppid for pane in panes if (each := Process.read(pane.pid))), None)
            self._sign = self._sign_now()
        return self

    @property
    def changed(self) -> bool:
        return self._sign != self._sign_now()

    def _sign_now(self) -> object:
        """A server that has used no processor time has neither drawn anything nor been told anything."""
        with contextlib.suppress(OSError):
            if self.server:
                return time.clock_gettime_ns(~self.server << 3 | 2)  # what clock_getcpuclockid gives
            return os.stat(self.socket).st_ctime_ns
        return None


@dataclass
class Scope(Derived):
    call: Call
    services: Services
    #: None on a machine with no desktop.
    desk: Desk | None
    #: The hidden desktop that the call names, or that its caller runs on.
    desktop: str | None
    _survey: asyncio.Task[tuple[Survey, Panes]] | None = None

    @classmethod
    async def provide(
        cls, call: Call, services: Services, desks: Desks, receipts: Receipts, desktop: str | None = None
    ) -> Self:
        """The caller's desk, if there is one.

        desktop: A hidden desktop's name.
        """
        try:
            desk = await Desk.provide(call, desks, receipts, desktop)
        except LatticesError as error:
            if error.code != "no_desktop":
                raise
            desk = None
        return cls(call, services, desk, chosen_desktop(call, desktop))

    @property
    def scene(self) -> Scene:
        return self.desk.scene if self.desk else Scene()

    @property
    def denial(self) -> Denial | None:
        """The windows that are kept from the caller, if that is an agent."""
        return private_windows(self.services.get(Settings)) if self.call.agent else None

    async def kept(self, name: str, sign: object, make: Callable[[], Awaitable[T]]) -> T:
        return await self.services.get(Kept).get((name, self.desktop), sign, make)

    def last(self, name: str) -> Any:
        return self.services.get(Kept).last((name, self.desktop))

    async def survey(self) -> tuple[Survey, Panes]:
        self._survey = self._survey or asyncio.create_task(self._take_survey())
        return await self._survey

    async def _take_survey(self) -> tuple[Survey, Panes]:
        tmux = await Tmux.provide(self.call, self.services.get(Desks), self.desktop)
        processes = await self.kept("processes", os.listdir("/proc"), lambda: asyncio.to_thread(ProcessTable))
        last: Panes | None = self.last("tmux")
        if last and last.changed:
            self.services.get(Kept).drop(("tmux", self.desktop))
        panes = await self.kept("tmux", tmux.env.get("TMUX_TMPDIR"), lambda: Panes.read(tmux))
        return Survey(tmux, panes.inventory, processes, self.scene), panes
