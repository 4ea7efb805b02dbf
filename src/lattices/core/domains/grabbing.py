"""What hotkeys and mouse shortcuts share: holding keys or buttons while a setting and a file ask for it."""

import asyncio
import contextlib
from abc import ABC, abstractmethod
from pathlib import Path

from lattices.core.api import Call, Events, LatticesError
from lattices.core.api.services import Resident, Services
from lattices.core.domains.bindings import Binder
from lattices.core.domains.desktop.desks import Desks
from lattices.core.host.background import Backlog
from lattices.core.host.settings import Settings, SettingsChanged
from lattices.core.host.watches import Watches
from lattices.core.link import home


class Grabber(Resident, ABC):
    def __init__(self, services: Services) -> None:
        self.binder = services.get(Binder)
        #: Why nothing is held although it should be.
        self.failure: LatticesError | None = None
        self._services = services
        self._settings = services.get(Settings)
        self._desks = services.get(Desks)
        self._events = services.get(Events)
        self._turn = asyncio.Lock()
        self._watching = contextlib.ExitStack()
        self._watched: set[Path] = set()
        self._due = False
        self._backlog = Backlog(lambda: self._due, self._apply_if_due)

    @abstractmethod
    def _should_hold(self) -> bool: ...

    @abstractmethod
    async def _hold(self, call: Call) -> None:
        """Take what the file binds now, and give back the rest."""

    @abstractmethod
    async def _give_back(self) -> None: ...

    def start(self) -> None:
        self._events.listen(lambda *_: self._changed(), SettingsChanged.event)
        if self._should_hold():
            self._changed()

    async def close(self) -> None:
        async with self._turn:
            await self._release()

    async def apply(self, call: Call) -> None:
        """Hold what the setting and the file now ask for."""
        async with self._turn:
            self.failure, self._due = None, False
            try:
                if self._should_hold():
                    self._watch(Path(home.path()))
                    await self._hold(call)
                else:
                    await self._release()
            except LatticesError as error:
                self.failure = error

    def _watch(self, folder: Path) -> None:
        if folder not in self._watched:
            self._watched.add(folder)
            self._watching.enter_context(self._services.get(Watches).writes(str(folder), self._changed, folder=True))

    async def _release(self) -> None:
        self._watching.close()
        self._watched.clear()
        await self._give_back()

    def _changed(self) -> None:
        self._due = True
        self._backlog.catch_up()

    async def _apply_if_due(self) -> None:
        """One save is told of several times, and the verb that made it applies it too."""
        async with self._turn:
            due = self._due
        if due:
            await self.apply(Call.by_nobody())
