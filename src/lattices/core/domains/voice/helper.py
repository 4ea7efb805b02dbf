"""The daemon's hold on the Voice helper, which sees each caller on a connection of their own."""

import asyncio
import contextlib
from typing import Any, ParamSpec, TypeVar

import msgspec

from lattices.core.api import Call, Events, Job, LatticesError, Model, Peer, job
from lattices.core.api.events import EVENTS
from lattices.core.api.services import Derived, Resident
from lattices.core.host.supervisor import Helper
from lattices.core.link.channel import Channel

P = ParamSpec("P")
R = TypeVar("R")


class _Subscriptions(Derived, set[str]):
    @classmethod
    async def provide(cls, call: Call, events: Events) -> set[str]:
        return events.subscriptions(call.peer)


@job
async def follow(subscriptions: _Subscriptions) -> Model:
    """Send this connection the helper's events."""
    subscriptions.update(name for name in EVENTS if name.startswith("voice."))
    return Model()


class Voice(Helper, Resident):
    name = "voice"
    serves = "speaking and listening"
    needs = ("onnxruntime", "webrtcvad", "markdown_it")
    extra = "voice"

    def __init__(self, events: Events) -> None:
        super().__init__(events)
        self._kept: dict[Peer, Channel] = {}
        self._rejoining: asyncio.Task[None] | None = None
        self._leased = False
        events.listen(self._note_lease, "voice.changed")

    async def start(self) -> None:
        """A helper that outlived the last daemon may be speaking, and its events are wanted."""

        async def rejoin() -> None:
            with contextlib.suppress(LatticesError):
                await self.connect()

        if self.pid():
            self._rejoining = asyncio.create_task(rejoin())

    async def run_for(self, call: Call, job: Job[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Like `run`, but the job's `Call` is the caller's, and its progress reaches them."""
        return job.decode(await self.forward(call, job.name, job.params(*args, **kwargs)))

    async def forward(self, call: Call, method: str, params: object, *, keep: bool = False) -> msgspec.Raw:
        """With `keep`, the caller's connection to the helper lasts as long as theirs to the daemon."""

        def hear(name: str, data: Any) -> None:
            if name == "$/progress":
                call.progress(data["message"])

        await self.connect()
        channel = await self._line_of(call.peer, keep)
        channel.listener = hear
        try:
            return await self._watching(channel, channel.call(method, params))
        finally:
            if self._kept.get(call.peer) is not channel:
                channel.close()

    def busy(self) -> bool:
        """A lease that ends with its connection would end with this daemon."""
        return self._leased and any(channel.alive for channel in self._kept.values())

    def _note_lease(self, name: str, changed: dict[str, Any]) -> None:
        self._leased = "lease" in changed

    def _let_go(self, peer: Peer) -> None:
        if channel := self._kept.pop(peer, None):
            channel.close()

    async def _line_of(self, peer: Peer, keep: bool) -> Channel:
        if (kept := self._kept.get(peer)) and kept.alive:
            return kept
        channel = await self._dial(agent=peer.agent, surface=peer.surface, env=peer.env)
        if keep and not peer.gone and self._kept.get(peer) is kept:
            self._kept[peer] = channel
            peer.on_close.append(lambda: self._let_go(peer))
        return channel

    async def _open(self) -> Channel:
        channel = await super()._open()
        await channel.call(follow.name, {})
        return channel
