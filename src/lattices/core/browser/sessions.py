"""Everyone's sessions, in Action, and the visit that one call pays to one of them."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lattices.core.api import Call, Derived, LatticesError, Peer, Service, job
from lattices.core.browser import addresses, claims, finding, loading
from lattices.core.browser.callers import Caller, Screen
from lattices.core.browser.chrome import Launch
from lattices.core.browser.chromes import Chromes
from lattices.core.browser.context import Context
from lattices.core.browser.session import Profile, Session, Setup
from lattices.core.browser.tab import Tab
from lattices.core.host.background import Background
from lattices.core.host.login import Login

_CRASHES = ("tab_crashed", "browser_crashed")


class Sessions(Service):
    def __init__(self, login: Login) -> None:
        self.login = login
        self.chromes = Chromes()
        self.all: dict[tuple[str | None, str | None], Session] = {}
        self._daemons: set[Peer] = set()
        self._leaving = Background()

    def of(self, caller: Caller, daemon: Peer) -> Session:
        if daemon not in self._daemons:
            self._daemons.add(daemon)
            daemon.on_close.append(lambda: self._lost(daemon))
        session = self.all[caller.key] = self.all.get(caller.key) or Session(caller, self.chromes)
        if caller.connection not in session.claims:
            claims.sweep(caller.options.claims)
        session.caller = caller
        return session

    def release(self, connection: int | None) -> None:
        """End one connection's claims, or everyone's. A session ends with its last."""
        for key, session in list(self.all.items()):
            for each in list(session.claims) if connection is None else [connection]:
                session.release(each)
            if not session.claims:
                if connection is not None:
                    session.family.refs.forget()
                self._leaving.start(self.all.pop(key).stop())

    def busy(self) -> bool:
        return len(self.chromes) > 0

    async def close(self) -> None:
        self.release(None)
        await self._leaving.finished()

    def _lost(self, daemon: Peer) -> None:
        self._daemons.discard(daemon)
        self.release(None)


@job
async def release(sessions: Sessions, connection: int) -> None:
    sessions.release(connection)


@dataclass
class Visit(Derived):
    caller: Caller
    session: Session
    sessions: Sessions

    @classmethod
    async def provide(cls, call: Call, sessions: Sessions, caller: Caller) -> Self:
        session = sessions.of(caller, call.peer)
        session.claim()
        session.used()
        return cls(caller, session, sessions)

    @property
    def context(self) -> Context:
        if not self.session.context:
            raise LatticesError("no_tab", "No page is open.", "Open one with browser.open.")
        return self.session.context

    @contextlib.asynccontextmanager
    async def turn(self, *, changing: bool = False, exclusive: bool = True) -> AsyncIterator[None]:
        session = self.session
        async with session.turn if exclusive else contextlib.nullcontext():
            session.calls += 1
            try:
                yield
                if changing:
                    await session.save()
            except LatticesError as error:
                if error.code in _CRASHES:
                    session.reported_crash = session.current
                raise
            finally:
                session.calls -= 1
                session.used()

    @contextlib.asynccontextmanager
    async def page(self, seconds: float = 30) -> AsyncIterator[Tab]:
        """The caller's tab, for a call that only looks."""
        async with self.turn():
            tab = await self.tab()
            async with tab.attending(seconds):
                yield tab

    def chosen(self) -> Tab | None:
        """The tab that the call names, or else the current one if there is any."""
        session = self.session
        tabs = session.context.tabs if session.context else []
        if not self.caller.tab:
            return session.current if session.current in tabs else tabs[-1] if tabs else None
        if named := next((each for each in tabs if each.name == self.caller.tab), None):
            return named
        message = f"You have no tab {self.caller.tab[:40]!r}."
        raise LatticesError("tab_not_found", message, "browser.tabs shows yours.", [each.name for each in tabs])

    async def tab(self) -> Tab:
        await self._after_crash()
        if self.session.context and self.session.setup and self.session.setup.origins != self.caller.origins:
            await self.session.stop()
            message = "The person changed browser.allowedOrigins, which closed your tabs."
            raise LatticesError("no_tab", message, "Open the page again with browser.open.")
        if not (tab := self.chosen()):
            raise LatticesError("no_tab", "No page is open.", "Open one with browser.open.")
        if not self.caller.local_pages:
            addresses.require_web(tab.url)
        self.aim_downloads()
        return tab

    def aim_downloads(self) -> None:
        if self.caller.folder:
            self.context.downloads.folder = Path(self.caller.folder)

    async def start(self, screen: Screen | None, profile: Profile | None) -> Context:
        env, options = await self.sessions.login.environment(), self.caller.options
        setup, variables = self.session.setup, tuple(sorted(screen.env.items())) if screen else ()
        if self.session.context and setup and setup.launch.seat == variables:
            launch = setup.launch
        else:
            launch = Launch(
                finding.executable(options.chrome_app, env, headed=bool(screen)), variables, options.debug_port
            )
        if profile and not (self.session.context and setup and setup.profile == profile):
            await self._save_others(profile)
        return await self.session.start(
            Setup(launch, profile, self.caller.origins, screen.name if screen else None), env
        )

    async def _save_others(self, profile: Profile) -> None:
        for other in list(self.sessions.all.values()):
            if other.setup and other.setup.profile == Profile(profile.folder, keeps=True):
                with contextlib.suppress(LatticesError):
                    await other.save()

    async def _after_crash(self) -> None:
        """The first call after a crash is told of it. The next gets the same page, loaded anew."""
        session, lost = self.session, self.session.current
        if not (lost and lost.end and lost.end.code in _CRASHES and session.setup):
            return
        if self.caller.tab not in (None, lost.name):
            return
        if session.reported_crash is not lost:
            raise lost.end
        context = await session.start(
            session.setup._replace(origins=self.caller.origins), await self.sessions.login.environment()
        )
        session.current = tab = await context.new_tab()
        tab.name = lost.name
        async with tab.attending(30):
            await loading.go(tab, lost.url)
