"""Going to a page, and waiting until a tab is at rest. Every wait ends on an event; the times are only limits."""

import asyncio
import time
from typing import Literal

import msgspec

from lattices.core.api import LatticesError
from lattices.core.browser import addresses
from lattices.core.browser.devtools import ProtocolError
from lattices.core.browser.tab import Tab
from lattices.core.browser.worlds import World
from lattices.core.outline import Node

Settle = Literal["none", "paint", "navigation", "network-idle"]

#: For pictures and frames, once the document is whole.
_LOAD_SECONDS = 1
#: For the requests that an act set off. A slower one is reported as still open.
_REQUEST_SECONDS = 2
#: For something that a page has announced to begin.
ANNOUNCED_SECONDS = 1
_FRAME_SECONDS = 2
_MOST_ROUNDS = 8


class Look(msgspec.Struct):
    title: str
    downloading: bool
    before: list[Node] = []
    after: list[Node] = []
    #: Whether each field that was filled holds its value. None for one that has left the page.
    filled: list[bool | None] = []


class Since:
    """A moment in a tab's life, and the wait for whatever began after it."""

    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.url, self.document = tab.url, tab.document
        self.commits, self.loads, self.asked_to_go, self.popups = tab.commits, tab.loads, tab.asked_to_go, tab.popups
        self.requests = tab.network.count

    @property
    def navigated(self) -> bool:
        return self.tab.commits > self.commits

    @property
    def became_download(self) -> bool:
        document = self.tab.document
        asked = document and document is not self.document
        return bool(document and asked and document.status == 200 and document.failure == "net::ERR_ABORTED")

    def failure(self) -> LatticesError | None:
        document = self.tab.document
        if (
            not document
            or document is self.document
            or document.status
            or document.failure in (None, "net::ERR_ABORTED")
        ):
            return None
        return _failed(self.tab, document.url, str(document.failure))

    async def rest(self, *, frames: int = 0, compare: bool = False, settle: Settle | None = None) -> dict[World, Look]:
        tab, looks = self.tab, {}
        patience = None if settle == "network-idle" else time.monotonic() + _REQUEST_SECONDS
        if settle == "navigation":
            await tab.until(lambda: self.navigated or tab.url != self.url)
        for _ in range(_MOST_ROUNDS):
            await self.arrive()
            counts = self._counts()
            how = {"frames": frames, "patient": settle != "none", "compare": compare and not self.navigated}
            looks, frames = await _look(tab, how), 0
            if settle == "none":
                break
            if awaited := tab.network.awaited(self.requests):
                left = patience and patience - time.monotonic()
                if not await tab.until(lambda: tab.arriving or not tab.network.awaited(self.requests), left):
                    break
            if not awaited and looks and counts == self._counts():
                break
        return looks

    def _counts(self) -> tuple[int, ...]:
        """A look is out of date if any of these changed while it was taken, as when an answer came just after it."""
        tab = self.tab
        return tab.network.awaited_count, len(tab.network.awaited(self.requests)), tab.loads, tab.asked_to_go

    async def arrive(self) -> None:
        tab = self.tab
        if tab.asked_to_go > self.asked_to_go:
            await tab.until(lambda: tab.loads > self.loads or tab.arriving, ANNOUNCED_SECONDS)
            self.asked_to_go = tab.asked_to_go
        while tab.loads > self.loads or (tab.arriving and tab.document is not self.document):
            self.loads = tab.loads
            await tab.until(lambda: not tab.arriving)
            await tab.until(lambda: not tab.loading or tab.arriving, _LOAD_SECONDS)


async def _look(tab: Tab, how: object) -> dict[World, Look]:
    """Empty when the top document went away meanwhile. A frame that is stuck or has gone is left out."""

    async def inner(world: World) -> Look | None:
        try:
            return await asyncio.wait_for(world.ask(Look, "settle", how), _FRAME_SECONDS)
        except (ProtocolError, TimeoutError, LatticesError):
            return None

    top = await tab.top()
    others = {each: asyncio.ensure_future(inner(each)) for each in tab.frames.all()[1:]}
    try:
        looks = {top: await top.ask(Look, "settle", how)}
    except ProtocolError:
        return {}
    return looks | {world: look for world, asked in others.items() if (look := await asked)}


async def go(tab: Tab, url: str) -> dict[World, Look]:
    since = Since(tab)
    try:
        reply = await tab.wire.send("Page.navigate", url=url)
    except ProtocolError as error:
        if "invalid URL" not in str(error):
            raise
        raise LatticesError("invalid_params", f"{url[:200]!r} is not an address.", "Mend it.") from None
    problem = reply.get("errorText")
    if problem and problem not in ("net::ERR_ABORTED", "net::ERR_HTTP_RESPONSE_CODE_FAILURE"):
        await tab.until(lambda: since.navigated, ANNOUNCED_SECONDS)
        raise since.failure() or _failed(tab, url, problem)
    if not problem and "loaderId" in reply:
        await tab.until(lambda: since.navigated)
    return await since.rest()


def _failed(tab: Tab, url: str, problem: str) -> LatticesError:
    url = tab.family.secrets.out_of_url(url)
    if tab.family.fenced and problem == "net::ERR_PROXY_CONNECTION_FAILED":
        return addresses.outside_list(url)
    hint = "Check the address, and that its server is running."
    return LatticesError("navigation_failed", f"{url[:200]} did not load: {problem}.", hint)
