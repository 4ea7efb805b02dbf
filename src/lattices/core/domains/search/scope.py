"""What one search looks through. Each part is read again only when there is a sign that it changed."""

import asyncio
import os
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Self, TypeVar, cast

from lattices.core.api import Call, Derived, LatticesError, Service
from lattices.core.api.services import Services
from lattices.core.desktop.masks import Denial
from lattices.core.desktop.scene import Scene
from lattices.core.domains.computer.privacy import private_windows
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks, chosen_desktop
from lattices.core.domains.history.receipts import Receipts
from lattices.core.domains.search.panes import Panes
from lattices.core.domains.terminals.process_table import ProcessTable
from lattices.core.domains.terminals.survey import Survey
from lattices.core.domains.terminals.tmux import Tmux
from lattices.core.host.settings import Settings

T = TypeVar("T")

#: Some changes give no sign, such as a shell's `cd`, so what was read is trusted only for so many seconds.
_BRIEFLY = 2
#: For what has a sign that can miss a change only in the instant of reading, and was found at rest twice.
_AT_REST = 30
_MOST_KEPT = 32


class Kept(Service):
    def __init__(self) -> None:
        self._kept: dict[object, tuple[float, object, Any]] = {}
        self._making: defaultdict[object, asyncio.Lock] = defaultdict(asyncio.Lock)

    def last(self, name: object) -> Any:
        return self._kept[name][2] if name in self._kept else None

    def drop(self, name: object) -> None:
        self._kept.pop(name, None)

    async def get(self, name: object, sign: object, make: Callable[[], Awaitable[T]], at_rest: float) -> T:
        """What was made for the same sign a moment ago, or else what `make` gives."""
        async with self._making[name]:
            until, old_sign, value = self._kept.get(name, (0, self, None))
            if (changed := old_sign != sign) or time.monotonic() > until:
                until, value = time.monotonic() + (_BRIEFLY if changed else at_rest), await make()
                if len(self._kept) >= _MOST_KEPT:
                    self._kept.clear()
                self._kept[name] = until, sign, value
            return cast(T, value)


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
        """The windows that are kept from the caller, unless that is the person."""
        return private_windows(self.services.get(Settings)) if self.call.outsider else None

    async def kept(self, name: str, sign: object, make: Callable[[], Awaitable[T]], at_rest: float = _BRIEFLY) -> T:
        return await self.services.get(Kept).get((name, self.desktop), sign, make, at_rest)

    def last(self, name: str) -> Any:
        return self.services.get(Kept).last((name, self.desktop))

    async def survey(self) -> tuple[Survey, Panes]:
        self._survey = self._survey or asyncio.create_task(self._take_survey())
        return await self._survey

    async def _take_survey(self) -> tuple[Survey, Panes]:
        tmux = await Tmux.provide(self.call, self.services.get(Desks), self.desktop)
        last: Panes | None = self.last("tmux")
        if last and last.changed:  # its sign is taken after reading, since reading moves it
            self.services.get(Kept).drop(("tmux", self.desktop))
        panes = await self.kept("tmux", tmux.env.get("TMUX_TMPDIR"), lambda: Panes.read(tmux, last), _AT_REST)
        processes = await self.kept("processes", os.listdir("/proc"), lambda: asyncio.to_thread(ProcessTable), _AT_REST)
        return Survey(tmux, panes.inventory, processes, self.scene), panes
