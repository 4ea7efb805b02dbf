"""The daemon's hold on a helper: started by the first job, found again after a restart, restarted after a crash."""

import asyncio
import contextlib
import importlib.util
import logging
import os
import secrets
import signal
from collections.abc import Awaitable
from pathlib import Path
from typing import ClassVar, ParamSpec, TypeVar

from lattices.core.api import Events, Job, LatticesError, Service
from lattices.core.api.registries import Registry
from lattices.core.host import programs
from lattices.core.host.files import draft_in, write_atomically
from lattices.core.link import home, pidlock
from lattices.core.link.channel import Channel
from lattices.core.link.hello import BUILD

P = ParamSpec("P")
R = TypeVar("R")

log = logging.getLogger(__name__)

_HUNG_AFTER = 15
HELPERS: "Registry[type[Helper]]" = Registry("helper")


class Helper(Service):
    name: ClassVar[str]
    serves: ClassVar[str]
    #: The modules that must be importable for it to run.
    needs: ClassVar[tuple[str, ...]]
    #: The package's extra that brings them; None when they come with the core.
    extra: ClassVar[str | None] = None

    def __init_subclass__(cls, listed: bool = True) -> None:
        super().__init_subclass__()
        if listed:
            HELPERS[cls.name] = cls

    def __init__(self, events: Events) -> None:
        self._events = events
        self._channel: Channel | None = None
        self._connecting = asyncio.Lock()

    @classmethod
    def token(cls) -> str:
        path = Path(home.folder("run"), f"{cls.name}.token")
        if not path.exists():
            # The daemon and a helper that start together both come here, and must end up with one token.
            write_atomically(draft := draft_in(path.parent), secrets.token_hex(32).encode())
            with contextlib.suppress(FileExistsError):
                path.hardlink_to(draft)
            draft.unlink()
        return path.read_text()

    @classmethod
    def installed(cls) -> bool:
        return all(importlib.util.find_spec(module) for module in cls.needs)

    @classmethod
    def require(cls) -> None:
        if not cls.installed():
            raise LatticesError(
                "helper_not_installed",
                f"The {cls.name} helper, which serves {cls.serves}, is not installed.",
                f"Run: lattices helpers install {cls.name}",
            )

    @classmethod
    def pid(cls) -> int | None:
        return pidlock.holder(home.path("run", f"{cls.name}.lock"))

    def _process(self) -> int | None:
        """The one that this instance talks to, where a helper has several."""
        return self.pid()

    async def run(self, job: Job[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        return await self.run_over(await self.connect(), job, *args, **kwargs)

    async def run_over(self, channel: Channel, job: Job[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        answer = channel.call(job.name, job.params(*args, **kwargs))
        return job.decode(await self._watching(channel, answer))

    async def connect(self) -> Channel:
        async with self._connecting:
            if not self._channel or not self._channel.alive:
                self._channel = await self._open()
            return self._channel

    async def stop(self) -> bool:
        """End the helper and wait until it has gone. False when it was not running."""
        async with self._connecting:
            if pid := self._process():
                await programs.end(pid)
            self._channel = None
            return bool(pid)

    async def _watching(self, channel: Channel, answer: Awaitable[R]) -> R:
        """Wait for an answer. A job may take long, but a helper that cannot even be greeted is killed."""
        loop = asyncio.get_running_loop()

        async def watch() -> None:
            with contextlib.suppress(LatticesError, ProcessLookupError):
                try:
                    while True:
                        await asyncio.wait_for(channel.call("daemon.hello", {}), _HUNG_AFTER)
                        await asyncio.sleep(_HUNG_AFTER)
                except TimeoutError:
                    if pid := self._process():
                        log.warning("The %s helper hung, and was killed", self.name)
                        os.kill(pid, signal.SIGKILL)

        watching: list[asyncio.Task[None]] = []
        late = loop.call_later(_HUNG_AFTER, lambda: watching.append(loop.create_task(watch())))
        try:
            return await answer
        finally:
            late.cancel()
            for task in watching:
                task.cancel()

    async def _open(self) -> Channel:
        self.require()
        channel = await self._dial(surface="daemon")
        channel.listener = self._events.relay
        return channel

    async def _dial(self, **caller: object) -> Channel:
        greeting = {"build": BUILD, "token": self.token(), **caller}
        return await Channel.open(self.name, f"lattices.core.helpers.{self.name}", greeting)


class Action(Helper):
    name = "action"
    serves = "screenshots, computer use and the browser"
    needs = ("numpy", "isal", "PIL")
