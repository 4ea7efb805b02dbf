"""Carrying cookies and storage into a context, and out of it again."""

import contextlib
from collections.abc import AsyncIterator, Iterable

from lattices.core.api import LatticesError
from lattices.core.browser.context import Context
from lattices.core.browser.devtools import Json
from lattices.core.browser.profiles import Logins, Storage
from lattices.core.browser.tab import Tab
from lattices.core.browser.worlds import World

_SECONDS = 5


async def restore(context: Context, logins: Logins) -> None:
    await context.add_cookies(logins.cookies)
    if logins.origins:
        async with _serverless_tab(context) as tab:
            for storage in logins.origins:
                async with _at(tab, storage.origin) as world:
                    await world.do("restoreStorage", storage)


async def collect(context: Context, known: Logins, elsewhere: Iterable[str] = ()) -> Logins:
    """The cookies, and the storage of the origins that are open or are named `elsewhere`. The rest stays as known."""
    found: list[Storage | None] = []
    for tab in [each for each in context.tabs if not each.arriving]:
        with contextlib.suppress(LatticesError):
            async with tab.attending(1):
                found.append(await (await tab.top()).ask(Storage | None, "saveStorage"))  # type: ignore[arg-type]
    cookies = await context.cookies()
    if others := set(elsewhere) - {each.origin for each in found if each}:
        async with _serverless_tab(context) as tab:
            for origin in others:
                async with _at(tab, origin) as world:
                    found.append(await world.ask(Storage, "saveStorage"))
    origins = {each.origin: each for each in (*known.origins, *found) if each}
    return Logins(cookies=cookies, origins=list(origins.values()))


@contextlib.asynccontextmanager
async def _serverless_tab(context: Context) -> AsyncIterator[Tab]:
    """A tab that gets an empty page for every address, and so reaches an origin's storage without its server."""
    tab = await context.new_tab()
    listener = tab.wire.listener

    def answer(method: str, params: Json) -> None:
        if method == "Fetch.requestPaused":
            page = [{"name": "Content-Type", "value": "text/html"}]
            tab.wire.send(
                "Fetch.fulfillRequest", requestId=params["requestId"], responseCode=200, responseHeaders=page, body=""
            )
        else:
            listener(method, params)

    tab.wire.listener = answer
    tab.wire.send("Network.setBypassServiceWorker", bypass=True)
    try:
        await tab.wire.send("Fetch.enable")
        yield tab
    finally:
        await context.close_tab(tab)


@contextlib.asynccontextmanager
async def _at(tab: Tab, origin: str) -> AsyncIterator[World]:
    async with tab.attending(_SECONDS):
        commits = tab.commits
        await tab.wire.send("Page.navigate", url=origin)
        await tab.until(lambda: tab.commits > commits and not tab.arriving)
        yield await tab.top()
