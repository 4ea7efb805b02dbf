"""One agent's use of the browser: its context, its current tab, its profile and its claims."""

import asyncio
import contextlib
import hashlib
import itertools
import logging
import os
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from lattices.core.api import LatticesError
from lattices.core.browser import claims, logins, profiles
from lattices.core.browser.callers import Caller
from lattices.core.browser.chrome import Launch
from lattices.core.browser.chromes import Chromes
from lattices.core.browser.context import Context
from lattices.core.browser.devtools import ProtocolError
from lattices.core.browser.profiles import Logins
from lattices.core.browser.tab import Family, Tab
from lattices.core.host.background import Background, may_fail_unseen
from lattices.core.host.refs import Refs

log = logging.getLogger(__name__)

T = TypeVar("T")

#: What a claim calls the profile of a session that keeps nothing.
UNNAMED_PROFILE = "agent-browser"
_SHORTEST_SHUTDOWN_MS = 500


class Profile(NamedTuple):
    folder: Path
    #: Otherwise it is only a seed.
    keeps: bool


class Setup(NamedTuple):
    launch: Launch
    profile: Profile | None
    origins: tuple[str, ...]
    desktop: str | None


class Session:
    def __init__(self, caller: Caller, chromes: Chromes) -> None:
        #: As of the latest call.
        self.caller = caller
        #: Calls on its pages take turns.
        self.turn = asyncio.Lock()
        self.calls = 0
        who = hashlib.sha256(repr(caller.key).encode()).hexdigest()[:16]
        self.family = Family(bool(caller.agent), Refs(f"refs-{who}"), itertools.count(1))
        self.profile: Profile | None = None
        self.setup: Setup | None = None
        self.context: Context | None = None
        self.current: Tab | None = None
        #: The crashed tab of which the caller has been told.
        self.reported_crash: Tab | None = None
        #: The claim file of each connection that uses it, while it has a browser.
        self.claims: dict[int, Path | None] = {}
        self._chromes = chromes
        self._saved = Logins()
        self._changing = asyncio.Lock()
        self._idle: asyncio.TimerHandle | None = None
        self._chores = Background()

    def used(self) -> None:
        """Start the idle time again."""
        if self._idle:
            self._idle.cancel()
        if self.context and (ms := self.caller.options.idle_timeout_ms):
            self._idle = asyncio.get_running_loop().call_later(ms / 1000, self._fell_idle)

    def claim(self) -> None:
        caller = self.caller
        if self.claims.setdefault(caller.connection, None) or not (self.context and self.setup):
            return
        chrome, profile = self.context.chrome, self.setup.profile
        pid = (caller.connection and caller.pid) or os.getpid()
        name = caller.options.session or claims.session_name(pid)
        about = (profile.folder.name, profile.folder) if profile else (UNNAMED_PROFILE, chrome.profile)
        self.claims[caller.connection] = path = claims.write(
            caller.options.claims, name, pid, *about, chrome.launch.debug_port
        )
        with contextlib.suppress(OSError):
            (chrome.scratch / "claims" / path.name).symlink_to(path)  # for the janitor

    def release(self, connection: int) -> None:
        path = self.claims.pop(connection, None)
        if path and path not in self.claims.values():
            path.unlink(missing_ok=True)
            if self.context:
                (self.context.chrome.scratch / "claims" / path.name).unlink(missing_ok=True)

    async def start(self, setup: Setup, env: dict[str, str]) -> Context:
        """The context for a setup. Another setup's is closed, and within one profile its logins carry over."""
        if self.context and self.setup == setup and self.context.chrome.alive:
            return self.context
        return await asyncio.shield(self.in_background(self._start(setup, env)))

    async def stop(self) -> None:
        async with self._changing:
            await self._stop()

    async def save(self, *, everywhere: bool = False) -> None:
        """Write what has changed to the profile, if it keeps logins."""
        if self.context and self.setup and (profile := self.setup.profile) and profile.keeps:
            with contextlib.suppress(ProtocolError):
                now = await self._collect(self.context, everywhere=everywhere)
                if now != self._saved:
                    profiles.update(profile.folder, self._saved, now)
                    self._saved = now

    def in_background(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = self._chores.start(work)
        may_fail_unseen(task)
        return task

    async def _collect(self, context: Context, *, everywhere: bool) -> Logins:
        visited = list(self.family.visited)[-profiles.MOST_ORIGINS :]
        return await logins.collect(context, self._saved, visited if everywhere else ())

    async def _start(self, setup: Setup, env: dict[str, str]) -> Context:
        async with self._changing:
            carried = None
            if self.context and self.context.chrome.alive and self.setup and self.setup.profile == setup.profile:
                carried = await self._collect(self.context, everywhere=True)
            chrome = await self._chromes.take(setup.launch, env)
            await self._stop()
            try:
                self.context, self.setup = await Context.open(chrome, self.family, setup.origins), setup
            except BaseException:
                await self._chromes.give_back(chrome)
                raise
            try:
                return await self._furnish(self.context, setup, carried)
            except BaseException:
                self.setup = None  # so that nothing half restored is saved
                await self._stop()
                raise

    async def _furnish(self, context: Context, setup: Setup, carried: Logins | None) -> Context:
        context.chrome.root.pipe.ended.add_done_callback(self._browser_ended)
        self.claim()
        self.used()
        self._saved = carried or (profiles.read(setup.profile.folder) if setup.profile else Logins())
        await logins.restore(context, self._saved)
        self.family.visited.clear()
        if setup.profile and setup.profile.keeps:
            profiles.update(setup.profile.folder, self._saved, self._saved)
            if setup.desktop:
                self.in_background(self._follow_person(context))
        return context

    async def _follow_person(self, context: Context) -> None:
        """Someone who signs in by hand makes no calls, so each page that loads is a time to save."""

        def loaded() -> list[int]:
            return [each.loads for each in context.tabs if not each.loading]

        while self.context is context:
            seen = loaded()
            await self.family.pulse.until(lambda: self.context is not context or loaded() != seen)  # noqa: B023
            async with self.turn:
                await self.save()

    async def _stop(self) -> None:
        if not (context := self.context):
            return
        try:
            if context.chrome.alive:
                async with asyncio.timeout(max(self.caller.options.shutdown_timeout_ms, _SHORTEST_SHUTDOWN_MS) / 1000):
                    await self.save()
                    await self.save(everywhere=True)
        except (TimeoutError, LatticesError, OSError) as error:
            log.warning("A profile's latest logins were not saved: %r", error)
        for connection in list(self.claims):
            self.release(connection)
            self.claims[connection] = None
        self.context = None
        self.used()
        context.chrome.root.pipe.ended.remove_done_callback(self._browser_ended)
        context.close()
        self.family.pulse.beat()
        await self._chromes.give_back(context.chrome)

    def _browser_ended(self, _: object) -> None:
        self.in_background(self._stop_if_dead())

    async def _stop_if_dead(self) -> None:
        async with self._changing:
            if self.context and not self.context.chrome.alive:
                await self._stop()

    def _fell_idle(self) -> None:
        if not self.calls:
            self.in_background(self.stop())
