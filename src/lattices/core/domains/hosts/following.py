"""Keeping the agents of every host that is added, or in use, in the local queue."""

import asyncio
import contextlib
import logging
import time
from typing import Any

import msgspec

from lattices.core.agents.models import AgentInfo
from lattices.core.api import LatticesError, Peer
from lattices.core.api.services import Resident
from lattices.core.domains.agents.answering import AgentList
from lattices.core.domains.agents.switchboard import AgentsChanged, Switchboard
from lattices.core.domains.hosts.directory import WARM_FOR, Directory
from lattices.core.domains.hosts.forwarding import pauses
from lattices.core.domains.hosts.mirror import Mirror
from lattices.core.link.errors import RETIRING
from lattices.core.link.frames import BEAT, FOLLOWER
from lattices.core.remote.circuits import Circuit

log = logging.getLogger(__name__)

#: What time may mend. A refused login is not tried again and again, which would get this machine banned.
_PASSING = ("host_unreachable", "link_lost", RETIRING)
_NO_DAEMON = "not_running"


class Follower:
    def __init__(self, name: str, directory: Directory, board: Switchboard) -> None:
        self.name = name
        self.mirrors: dict[str, Mirror] = {}
        self.peer = Peer(self._hear, surface=FOLLOWER)
        self._directory = directory
        self._board = board
        self._used_at = time.monotonic()
        self._used = asyncio.Event()
        #: Changes that have not been shown yet. None means that the connection has ended.
        self._news = asyncio.Queue[Any]()
        self.task = asyncio.create_task(self._run())

    def used(self, by: Peer) -> None:
        """A caller has reached the host, so we can too."""
        self.peer.env = {name: by.env[name] for name in ["SSH_AUTH_SOCK"] if name in by.env} or self.peer.env
        self._used_at = time.monotonic()
        self._used.set()

    def _wanted(self) -> bool:
        in_use = any(each is not self.peer for each in self._directory.callers(self.name))
        if in_use or self.mirrors:
            self._used_at = time.monotonic()
        return time.monotonic() < self._used_at + WARM_FOR or self.name in self._directory.known()

    async def _run(self) -> None:
        waits = pauses()
        try:
            while self._wanted():
                self._used.clear()
                try:
                    await self._follow(await self._directory.circuit(self.peer, self.name))
                    waits = pauses()
                    pause = next(waits)
                except LatticesError as error:
                    if error.code not in (*_PASSING, _NO_DAEMON):
                        raise
                    pause = BEAT if error.code == _NO_DAEMON else next(waits)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._used.wait(), pause)
            await self._directory.release(self.name)
        except (LatticesError, msgspec.ValidationError) as error:
            log.info("The agents of %s are not followed: %s", self.name, error)

    async def _follow(self, circuit: Circuit) -> None:
        """Until the connection ends, or nobody wants the host any more."""
        self._news = news = asyncio.Queue[Any]()
        ending = asyncio.create_task(circuit.ended.wait())
        ending.add_done_callback(lambda _: news.put_nowait(None))
        try:
            await circuit.call("events.subscribe", {"events": [AgentsChanged.event]})
            self._show(circuit, msgspec.json.decode(await circuit.call("agents.list", {}), type=AgentList).agents, [])
            while self._wanted() and not circuit.ended.is_set():
                with contextlib.suppress(TimeoutError):
                    if told := await asyncio.wait_for(news.get(), WARM_FOR / 10):
                        change = msgspec.convert(told, AgentsChanged)
                        self._show(circuit, change.changed, change.ended)
        finally:
            circuit.close()
            self._show(circuit, [], list(self.mirrors))

    def _hear(self, event: str, data: object) -> None:
        if event == AgentsChanged.event:
            self._news.put_nowait(data)

    def _show(self, circuit: Circuit, changed: list[AgentInfo], ended: list[str]) -> None:
        for gone in self.mirrors.keys() & ended:
            self.mirrors.pop(gone).end()
        # Those that the host itself only follows are left out, or two machines would mirror each other for ever.
        for info in (each for each in changed if "host" not in each.metadata or "@" not in each.session_id):
            if info.id not in self.mirrors:
                self.mirrors[info.id] = Mirror(self._board, self.name, circuit.call, info)
            self.mirrors[info.id].show(info)


class Followers(Resident):
    woken_by = (Directory,)
    resumes_from = ("hosts.json", "gateways.json")

    def __init__(self, directory: Directory, board: Switchboard) -> None:
        self._directory = directory
        self._board = board
        self._all: dict[str, Follower] = {}
        directory.on_reached.append(self._reached)

    async def resume(self) -> None:
        for name in self._directory.known():
            self._all[name] = Follower(name, self._directory, self._board)

    def in_use(self) -> list[str]:
        return [name for name, each in self._all.items() if not each.task.done()]

    async def stop(self, name: str) -> None:
        if follower := self._all.pop(name, None):
            follower.task.cancel()
            await asyncio.wait([follower.task])

    async def close(self) -> None:
        self._directory.on_reached.remove(self._reached)
        await asyncio.gather(*map(self.stop, list(self._all)))

    def _reached(self, by: Peer, name: str) -> None:
        if by.surface != FOLLOWER:
            if name not in self._all or self._all[name].task.done():
                self._all[name] = Follower(name, self._directory, self._board)
            self._all[name].used(by)
