"""The asyncio client: `lattices.aio`."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Generator
from typing import Any, Self, TypeVar

from lattices import types
from lattices.core.link.channel import Channel
from lattices.core.link.dial import DAEMON
from lattices.core.link.errors import RETIRING, LatticesError
from lattices.core.link.hello import chosen_host, greeting, working_folder
from lattices.surfaces.sdk.async_verbs import Domains
from lattices.surfaces.sdk.domain import MOST_UNREAD_EVENTS, event_of, given, result_of

R = TypeVar("R")


class Client(Domains):
    """One connection with any number of calls in flight, made on first use and again if the daemon restarts."""

    def __init__(self, agent: str | None = None, host: str | None = None) -> None:
        super().__init__(self._call)
        self._agent = agent
        self._host = chosen_host(host)
        self._channel: Channel | None = None
        self._folder: str | None = None
        self._connecting = asyncio.Lock()
        self._events: deque[types.Event] = deque(maxlen=MOST_UNREAD_EVENTS)
        self._subscription: list[str] = []
        self._stirred = asyncio.Event()

    async def call(self, method: str, params: dict[str, Any] | None = None) -> dict[str, Any]:
        """Call any verb or old name, with the parameters and result as they are on the wire."""
        return await self._call(method, params or {}, dict)

    async def listen(self, *events: str) -> AsyncIterator[types.Event]:
        """Subscribe now, and return the events to come: `async for event in await client.listen()`."""
        self._subscription = (await self.events.subscribe(events or None)).events
        return self._hear()

    async def close(self) -> None:
        if channel := self._channel:
            self._channel = None
            channel.close()
            await channel.ended

    async def __aenter__(self) -> Self:
        await self._connect()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    async def _call(self, method: str, params: dict[str, Any], kind: type[R]) -> R:
        channel = self._channel
        try:
            channel = await self._connect()
            result = await channel.call(method, given(params))
        except LatticesError as error:
            if error.code != RETIRING or not channel:
                raise
            await asyncio.shield(channel.ended)
            result = await (await self._connect()).call(method, given(params))
        return result_of(result, kind)

    async def _connect(self) -> Channel:
        async with self._connecting:
            folder, self._folder = self._folder, working_folder()
            if not self._channel or not self._channel.alive:
                self._channel = await Channel.open("daemon", DAEMON, greeting("sdk", self._agent, self._host))
                self._channel.listener = self._note
                self._channel.ended.add_done_callback(lambda _: self._stirred.set())
                if self._subscription:
                    await self._channel.call("events.subscribe", {"events": self._subscription})
            elif folder != self._folder:
                await self._channel.call("daemon.hello", greeting("sdk", self._agent, self._host))
            return self._channel

    def _note(self, method: str, params: object) -> None:
        if event := event_of(method, params):
            self._events.append(event)
            self._stirred.set()

    async def _hear(self) -> AsyncIterator[types.Event]:
        while self._channel:
            self._stirred.clear()
            if self._events:
                yield self._events.popleft()
            else:
                await self._connect()
                await self._stirred.wait()


def connect(*, agent: str | None = None, host: str | None = None) -> Client:
    """A connection of your own, to await or to use in `async with`. With `agent`, its calls are that agent's.

    With `host`, they run on that machine.
    """
    return Client(agent, host)


_shared: dict[asyncio.AbstractEventLoop, Client] = {}


def _own() -> Client:
    """The running event loop's client."""
    loop = asyncio.get_running_loop()
    if loop not in _shared:
        for closed in [each for each in _shared if each.is_closed()]:
            del _shared[closed]
        _shared[loop] = Client()
    return _shared[loop]


async def call(method: str, params: dict[str, Any] | None = None) -> dict[str, Any]:
    """Call any verb or old name, with the parameters and result as they are on the wire."""
    return await _own().call(method, params)


async def listen(*events: str) -> AsyncIterator[types.Event]:
    """Subscribe now, and return the events to come: `async for event in await lattices.aio.listen()`."""
    return await _own().listen(*events)


DOMAINS = Domains(lambda method, params, kind: _own()._call(method, params, kind))
