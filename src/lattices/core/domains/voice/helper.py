"""The daemon's hold on the Voice helper, which sees each caller on a connection of their own."""

import asyncio
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import msgspec

from lattices.core.api import Call, Events, Job, Model, Peer, job, tie
from lattices.core.api.events import EVENTS
from lattices.core.api.services import Derived, Resident
from lattices.core.host.background import Background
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


class _Line:
    """One caller's connection to the helper."""

    def __init__(self, channel: Channel, agent: str | None) -> None:
        self.channel = channel
        self.agent = agent
        self.calls: list[Call] = []
        channel.listener = self._hear

    def _hear(self, name: str, data: Any) -> None:
        for call in self.calls if name == "$/progress" else ():
            call.progress(data["message"])


class Voice(Helper, Resident):
    resumes_from = ("run/voice.lock",)

    name = "voice"
    serves = "speaking and listening"
    needs = ("onnxruntime", "webrtcvad", "markdown_it")
    extra = "voice"

    def __init__(self, events: Events) -> None:
        super().__init__(events)
        self._kept: dict[Peer, _Line] = {}
        self._dialling = asyncio.Lock()
        self._errands = Background()
        self._leased = False
        self._untie_lease: Callable[[], None] = lambda: None
        events.listen(self._note_lease, "voice.changed")

    async def resume(self) -> None:
        """A helper that outlived the last daemon may be speaking, and its events are wanted."""
        if self.pid():
            self._errands.attempt(self.connect())

    async def run_for(self, call: Call, job: Job[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Like `run`, but the job's `Call` is the caller's, and its progress reaches them."""
        return job.decode(await self.forward(call, job.name, job.params(*args, **kwargs)))

    async def forward(self, call: Call, method: str, params: object, *, keep: bool = False) -> msgspec.Raw:
        """A client's calls arrive in their order. A caller with no socket keeps its connection only with `keep`."""
        async with self._dialling:
            own = await self.connect()
            line = await self._watching(own, self._line_of(call.peer, keep or call.peer.pid is not None))
        line.calls.append(call)
        try:
            return await self._watching(line.channel, line.channel.call(method, params))
        finally:
            line.calls.remove(call)
            if self._kept.get(call.peer) is not line:
                line.channel.close()

    def release_with(self, lease: str, endings: list[list[Callable[[], object]]]) -> None:
        """End the speaker's lease with any of these, if it is still this one. The lease before it is over."""

        def release() -> None:
            if self.pid():
                self._errands.attempt(self.forward(Call.by_nobody(), "voice.release", {"lease": lease}))

        self._untie_lease()
        self._untie_lease = tie(release, *endings)

    def busy(self) -> bool:
        """A lease that ends with its connection would end with this daemon."""
        return self._leased and any(line.channel.alive for line in self._kept.values())

    def _note_lease(self, name: str, changed: dict[str, Any]) -> None:
        self._leased = "lease" in changed

    async def _line_of(self, peer: Peer, keep: bool) -> _Line:
        kept = self._kept.get(peer)
        if kept and kept.channel.alive and kept.agent == peer.agent:
            return kept
        line = _Line(await self._dial(agent=peer.agent, surface=peer.surface, env=peer.env), peer.agent)
        if keep and not peer.gone:
            self._keep(peer, line)
        return line

    def _keep(self, peer: Peer, line: _Line) -> None:
        def forget(ended: object) -> None:
            untie()
            if self._kept.get(peer) is line:
                del self._kept[peer]

        self._kept[peer] = line
        untie = tie(line.channel.close, peer.on_close)
        line.channel.ended.add_done_callback(forget)

    async def _open(self) -> Channel:
        channel = await super()._open()
        await channel.call(follow.name, {})
        return channel
