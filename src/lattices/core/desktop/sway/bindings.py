"""Bindings that do nothing, and are heard of as events: what hotkeys and mouse shortcuts share on sway."""

import asyncio
import json
from abc import abstractmethod
from typing import Self

from lattices.core.desktop import backends, i3
from lattices.core.desktop.port import Link, Seat
from lattices.core.desktop.sway.windows import socket_of
from lattices.core.host.background import Background


class Bindings(Link):
    def __init__(self, path: str) -> None:
        self._tasks = Background()
        self._subscribed = asyncio.Future[None]()
        self._ipc = i3.Ipc(path, ("binding", "workspace"), self._hear)

    @classmethod
    async def open(cls, seat: Seat) -> Self:
        self = cls(str(socket_of(seat, backends.compositor_of(seat.env))))
        await asyncio.wait([self._subscribed, self._ipc.listening], return_when=asyncio.FIRST_COMPLETED)
        return self

    @property
    def alive(self) -> bool:
        return not self._ipc.listening.done()

    def close(self) -> None:
        self._ipc.close()

    @abstractmethod
    def _ran(self, command: str) -> None:
        """A binding was pressed, which may be one of the person's own."""

    @abstractmethod
    def _reloaded(self) -> None:
        """sway has read its config again, and forgotten our bindings."""

    def _hear(self) -> None:
        if not self._subscribed.done():
            self._subscribed.set_result(None)
        event = json.loads(self._ipc.event.decode(errors="replace"))
        if event.get("change") == "reload":
            self._reloaded()
        else:
            self._ran(event.get("binding", {}).get("command", ""))
