"""One session's part of a browser: its tabs, and cookies and storage that no other session shares."""

import asyncio
import contextlib
from collections.abc import Sequence
from typing import Self

import msgspec

from lattices.core.api import LatticesError
from lattices.core.browser import addresses
from lattices.core.browser.chrome import DEAD_PROXY, Chrome
from lattices.core.browser.devtools import Json, ProtocolError, Wire, crashed
from lattices.core.browser.downloads import Downloads
from lattices.core.browser.profiles import Cookie
from lattices.core.browser.tab import Family, Tab

MOST_TABS = 50


class Context:
    def __init__(self, chrome: Chrome, id: str, family: Family) -> None:
        self.chrome = chrome
        self.id = id
        self.downloads = Downloads(chrome.scratch / "downloads", family.pulse)
        self._family = family
        self._tabs: dict[str, Tab] = {}
        chrome.openers[id] = self._opened
        chrome.downloaders.append(self._heard_download)
        chrome.root.pipe.ended.add_done_callback(self._crashed)

    @classmethod
    async def open(cls, chrome: Chrome, family: Family, origins: Sequence[str]) -> Self:
        # An allow-list is a proxy that is down, with the list as its exceptions. Unlike a filter on a page's
        # requests, that also holds for redirects, workers and WebSockets.
        fence = {"proxyServer": f"http://{DEAD_PROXY}", "proxyBypassList": addresses.bypass_rules(origins)}
        made = await chrome.root.send("Target.createBrowserContext", **(fence if origins else {}))
        family.fenced = bool(origins)
        context = cls(chrome, made["browserContextId"], family)
        saving = {"behavior": "allowAndName", "downloadPath": str(context.downloads.scratch), "eventsEnabled": True}
        context._send("Browser.setDownloadBehavior", **saving)
        return context

    @property
    def tabs(self) -> list[Tab]:
        return [each for each in self._tabs.values() if not each.end]

    async def new_tab(self) -> Tab:
        if len(self.tabs) >= MOST_TABS:
            raise LatticesError("too_many_tabs", f"{MOST_TABS} tabs are open.", "Close one with browser.close.")
        target = (await self._send("Target.createTarget", url="about:blank"))["targetId"]
        await self._family.pulse.until(lambda: target in self._tabs, 30)
        if not (tab := self._tabs.get(target)):
            raise crashed()
        async with tab.attending(30):
            if tab.headed:
                window = (await tab.wire.send("Browser.getWindowForTarget"))["windowId"]
                tab.wire.send("Browser.setWindowBounds", windowId=window, bounds={"windowState": "maximized"})
            await tab.ready
        return tab

    async def close_tab(self, tab: Tab) -> None:
        with contextlib.suppress(ProtocolError):
            await self.chrome.root.send("Target.closeTarget", targetId=tab.target)
        await tab.until(lambda: tab.end, 5)

    async def titles(self) -> dict[str, str]:
        """By target. The browser knows them even when a page does not answer."""
        return {
            each["targetId"]: each["title"]
            for each in (await self.chrome.root.send("Target.getTargets"))["targetInfos"]
        }

    async def cookies(self) -> list[Cookie]:
        return msgspec.convert((await self._send("Storage.getCookies"))["cookies"], list[Cookie])

    async def add_cookies(self, cookies: Sequence[Cookie]) -> None:
        """One at a time, since Chrome refuses a whole list for one cookie that it dislikes."""
        await asyncio.gather(
            *(self._send("Storage.setCookies", cookies=[each]) for each in cookies), return_exceptions=True
        )

    def close(self) -> None:
        self.chrome.openers.pop(self.id)
        self.chrome.downloaders.remove(self._heard_download)
        self.chrome.root.pipe.ended.remove_done_callback(self._crashed)
        for tab in self.tabs:
            tab.finish(LatticesError("tab_closed", "The browser was closed.", "browser.open starts it again."))
        self._send("Target.disposeBrowserContext")

    def _send(self, method: str, **params: object) -> asyncio.Future[Json]:
        return self.chrome.root.send(method, browserContextId=self.id, **params)

    def _opened(self, wire: Wire, target: Json) -> None:
        self._tabs = {each.target: each for each in self.tabs}
        tab = Tab(wire, target["targetId"], self._family, headed=bool(self.chrome.launch.seat))
        self._tabs[tab.target] = tab
        if len(self._tabs) > MOST_TABS:
            self.chrome.root.send("Target.closeTarget", targetId=tab.target)
        self._family.pulse.beat()

    def _heard_download(self, method: str, params: Json) -> None:
        if method == "Browser.downloadProgress":
            self.downloads.progressed(params)
        elif any(params["frameId"] in (target, *tab.frames.worlds) for target, tab in self._tabs.items()):
            self.downloads.began(params)

    def _crashed(self, _: object) -> None:
        for tab in self.tabs:
            tab.finish(crashed())
