"""What every act shares: the look before it, the aim, the wait afterwards, and the account of what changed."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Literal

import msgspec

from lattices.core import outline
from lattices.core.api import LatticesError, Model
from lattices.core.browser import elements, waiting
from lattices.core.browser.devtools import ProtocolError
from lattices.core.browser.downloads import Download
from lattices.core.browser.elements import Spot
from lattices.core.browser.loading import ANNOUNCED_SECONDS, Look, Settle, Since
from lattices.core.browser.sessions import Visit
from lattices.core.browser.tab import PageDialog, Tab
from lattices.core.browser.worlds import Element, World

CHANGED_BYTES = 3000
_MOST_REFUSALS = 3
#: Once input has been sent, these say how the act turned out, not that it failed.
_OUTCOMES = ("dialog_open", "tab_closed", "page_loading")


class PageActed(Model):
    """`changed` tells all that happened. `tab`, `url` and `title` are given when they are new."""

    is_prose = True

    changed: str
    verified: bool | None = None
    tab: str | None = None
    url: str | None = None
    title: str | None = None
    dialog: PageDialog | None = None
    downloads: list[Download] = []

    @property
    def evidence(self) -> str:
        """What a batch says when it stops at this act."""
        return str(self)

    def __str__(self) -> str:
        changed = self.changed or "Nothing changed."
        return f"{changed}\nA field does not hold what it was given." if self.verified is False else changed


class Account(msgspec.Struct):
    """An act's result, and what the daemon needs for its trace."""

    acted: PageActed
    #: The label of each ref that the act was given.
    labels: dict[str, str]
    secret: bool


class Patience(msgspec.Struct, omit_defaults=True):
    wait_ms: int = 10_000
    settle: Settle | None = None
    selector: str | None = None


class Point(msgspec.Struct):
    x: float
    y: float
    scrolled: bool = False
    label: str = ""


class Act:
    def __init__(self, visit: Visit, tab: Tab) -> None:
        self.tab = tab
        self.since = Since(tab)
        self.begun = False
        #: How many frames the page needs before it can know of the act.
        self.frames = 0
        self.notes: list[str] = []
        #: Whether each field that it filled holds its value, once the page is at rest.
        self.filled: list[bool | None] = []
        self.account = Account(PageActed(""), {}, secret=False)
        self._visit = visit
        self._context = visit.context
        self._tabs = self._context.tabs
        self._downloads = self._context.downloads.count

    async def begin(self, *, done_in_top: bool = False) -> None:
        """Take the look that the changes are measured from."""
        if not self.begun:
            top = await self.tab.top()
            others = [asyncio.ensure_future(each.tell("begin")) for each in self.tab.frames.all()[1:]]
            if not done_in_top:
                await top.do("begin")
            if others:
                await asyncio.wait(others, timeout=1)
            self.begun = True

    async def reach(self, spot: Spot, *, enabled: bool = True, guarded: bool = False) -> tuple[Element, Point]:
        async def attempt() -> tuple[Element, Point]:
            element = await elements.find(self.tab, spot)
            return element, await self.aim(element, enabled=enabled, guarded=guarded)

        return await elements.patiently(self.tab, attempt)

    async def aim(self, element: Element, *, enabled: bool = True, guarded: bool = False) -> Point:
        """The point of the tab's viewport at which an element is on top, once it has been scrolled into view."""
        world, is_top = element.world, element.world.frame == self.tab.target
        how = {"enabled": enabled, "guarded": guarded, "first": is_top and not self.begun}
        point = await world.ask(Point, "aim", element.number, how)
        self.account.labels[world.ref(element.number)] = point.label
        while world.frame != self.tab.target:
            world, number = await self.tab.frames.owner(world)
            point = await world.ask(Point, "through", number, point)
        if element.world.wire is not self.tab.wire:
            # The browser routes input between processes by the last frame that was drawn.
            for _ in range(3 if point.scrolled else 1):
                await asyncio.gather(world.do("nextFrame"), element.world.do("nextFrame"))
        await self.begin(done_in_top=is_top)
        return point

    async def finish(self, patience: Patience) -> None:
        looks = await self.since.rest(frames=self.frames, compare=True, settle=patience.settle)
        if patience.selector:
            await waiting.until(self.tab, waiting.Condition(selector=patience.selector), patience.wait_ms / 1000)
            looks = await self.since.rest(compare=True)
        if self.since.became_download or any(each.downloading for each in looks.values()):
            await self.tab.until(lambda: self._context.downloads.count > self._downloads, 2 * ANNOUNCED_SECONDS)
        if failure := self.since.failure():
            self.notes.append(str(failure))
        elif self.since.navigated:
            await self._arrived(self.tab, looks)
        else:
            self._compare(looks)
            if self.tab.url != self.since.url and "#" in self.tab.url:
                await self._show(self.tab, anchor="only")

    async def follow(self, seconds: float) -> None:
        """See to what the act set off beyond its page: a new tab, which becomes the current one, and downloads."""
        downloads = self._context.downloads
        if self.tab.popups > self.since.popups:
            await self.tab.until(lambda: self._new_tab() or downloads.count > self._downloads, ANNOUNCED_SECONDS)
        if tab := self._new_tab():
            with contextlib.suppress(LatticesError):
                async with tab.attending(seconds):
                    await self._enter(tab)
            if tab.url == "about:blank" and await tab.until(
                lambda: downloads.count > self._downloads, ANNOUNCED_SECONDS
            ):
                self.account.acted.title = None
                await self._context.close_tab(tab)  # it was opened only to fetch a file
        if downloads.count > self._downloads:
            await self.tab.until(lambda: not downloads.running, seconds)

    def sum_up(self) -> None:
        acted, tab = self.account.acted, self._new_tab() or self.tab
        for world in self.tab.frames.all() if not self.tab.dialog else ():
            world.tell_soon("end")
        acted.dialog, acted.downloads = tab.take_dialog() or self.tab.take_dialog(), self._context.downloads.take()
        if tab is not self.tab:
            self._visit.session.current, acted.tab = tab, tab.name
            self.notes.insert(0, f"opened tab {tab.name}, now the current one, at {tab.shown_url}")
        elif self.since.navigated or tab.url != self.since.url:
            self.notes.insert(0, f"went to {tab.shown_url}")
        if acted.tab or self.since.navigated or tab.url != self.since.url:
            acted.url = tab.shown_url
        if not (acted.url or self.tab.end) and (requests := tab.network.awaited(self.since.requests)):
            self.notes.append(f"still waiting for {tab.family.secrets.out_of_url(requests[0].url)[:200]}")
        if not acted.url:
            for request in tab.network.refused(self.since.requests)[:_MOST_REFUSALS]:
                url = tab.family.secrets.out_of_url(request.url)[:200]
                self.notes.append(f"request {request.number} got {request.status}: {request.method} {url}")
        acted.changed = "\n".join(map(str, filter(None, [acted.dialog, *acted.downloads, *self.notes])))

    def _new_tab(self) -> Tab | None:
        return next((each for each in reversed(self._context.tabs) if each not in self._tabs), None)

    async def _enter(self, tab: Tab) -> None:
        since = Since(tab)
        since.loads, since.requests, since.document = 0, 0, None
        downloads = self._context.downloads
        await tab.until(lambda: tab.commits or tab.arriving or downloads.count > self._downloads, ANNOUNCED_SECONDS)
        await self._arrived(tab, await since.rest())

    async def _arrived(self, tab: Tab, looks: dict[World, Look]) -> None:
        """All of a new page is a change, so its beginning is given, or the part that its address points to."""
        self.account.acted.title = next((each.title for each in looks.values()), None)
        await self._show(tab, anchor="first")

    async def _show(self, tab: Tab, anchor: Literal["first", "only"]) -> None:
        with contextlib.suppress(ProtocolError):
            walked = await elements.walk(tab, await tab.top(), {"maxBytes": CHANGED_BYTES, "anchor": anchor})
            if walked.anchored:
                self.notes.append("The page from that anchor on:")
            page = outline.page(walked.nodes, CHANGED_BYTES)
            self.notes.append(
                page.text.rpartition("\n")[0] + "\n… browser.snapshot has the rest." if page.next_offset else page.text
            )

    def _compare(self, looks: dict[World, Look]) -> None:
        before = [node for world, look in looks.items() for node in world.with_refs(look.before)]
        after = [node for world, look in looks.items() for node in world.with_refs(look.after)]
        self.notes.append(outline.changes(before, after, CHANGED_BYTES))
        self.filled = [held for look in looks.values() for held in look.filled]


@contextlib.asynccontextmanager
async def acting(visit: Visit, patience: Patience, *, answering: bool = False) -> AsyncIterator[Act]:
    """The body sends the input. `answering` lets it begin while a dialog is open, which it must close."""
    async with visit.turn(changing=True):
        tab, seconds = await visit.tab(), patience.wait_ms / 1000
        act = Act(visit, tab)
        try:
            if answering:
                yield act
            async with tab.attending(seconds + 3):
                if not answering:
                    yield act
                await act.finish(patience)
        except BaseException as error:
            if not (act.begun and isinstance(error, LatticesError) and error.code in _OUTCOMES):
                for world in tab.frames.all():
                    world.tell("end")
                raise
            if error.code != "dialog_open":
                act.notes.append(error.message)
        await act.follow(seconds)
        act.sum_up()
