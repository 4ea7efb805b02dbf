"""Blink's line to the daemon. It calls as the person, or on an agent's hidden desktop as that agent."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from lattices.core.api import Service
from lattices.core.link.channel import Channel
from lattices.core.link.dial import DAEMON, running
from lattices.core.link.errors import lost
from lattices.core.link.hello import greeting

R = TypeVar("R")


class Daemon(Service):
    def __init__(self) -> None:
        self._channel: Channel | None = None
        self._connecting = asyncio.Lock()
        self._listeners: defaultdict[str, list[Callable[[Any], object]]] = defaultdict(list)

    async def call(self, method: str, params: object = None) -> Any:
        """Call a verb, with parameters and result as they are on the wire. It starts a daemon that was stopped."""
        return msgspec.json.decode(await (await self._connect(start=True)).call(method, params or {}))

    async def ask(self, kind: type[R], method: str, params: object = None) -> R:
        """The same, with the result as a model."""
        return msgspec.json.decode(await (await self._connect(start=True)).call(method, params or {}), type=kind)

    async def act(self, method: str, params: object = None, after: str | None = None) -> Any:
        """Call a verb that was chosen with keys or a pointer. It is refused while those may be an agent's.

        after: The title of a window that must have closed first.
        """
        return (await self.call("palette.act", {"method": method, "params": params or {}, "after": after}))["result"]

    async def tell(self, method: str, params: object = None) -> None:
        """For what the person did not ask for, and which therefore starts no daemon."""
        await (await self._connect(start=False)).call(method, params or {})

    async def listen(self, hear: Callable[[Any], object], *events: str) -> None:
        """Hear the data of these events from now on, from this daemon and its successors."""
        for name in events:
            self._listeners[name].append(hear)
        await self.tell("events.subscribe", {"events": events})

    async def rejoin(self) -> None:
        if self._listeners:
            await self._connect(start=False)

    async def _connect(self, *, start: bool) -> Channel:
        async with self._connecting:
            if self._channel and self._channel.alive:
                return self._channel
            if start:
                channel = await Channel.open("daemon", DAEMON, greeting("blink"))
            elif connection := running():
                channel = await Channel.over("daemon", connection)
                await channel.call("daemon.hello", greeting("blink"))
            else:
                raise lost("daemon")
            channel.listener = self._hear
            if self._listeners:
                await channel.call("events.subscribe", {"events": list(self._listeners)})
            self._channel = channel
            return channel

    def _hear(self, event: str, data: Any) -> None:
        for hear in self._listeners.get(event, ()):
            asyncio.get_running_loop().call_soon(hear, data)
