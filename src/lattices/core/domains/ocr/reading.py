"""In Action: a window's text, and word of when it next draws."""

import asyncio
import contextlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

from lattices.core.api import Call, Derived, LatticesError, Model, Peer, Service, job
from lattices.core.domains.computer.views import Site, Views
from lattices.core.domains.search.discretion import may_be_private_browsing
from lattices.core.outline import Node

#: Action tells the daemon that the window with this key has drawn.
DRAWN = "$/drawn"
Means = Literal["tmux", "accessibility", "ocr"]

_NICENESS = 10
#: A tree with nothing but these is a frame around something that the app draws for itself.
_CHROME = frozenset({"window", "dialog", "menubar", "menu", "menuitem", "toolbar", "button", "tab", "tablist"})


class Reading(Model):
    means: Means
    text: str


def _stand_back() -> None:
    # On Linux each thread has a priority of its own.
    os.setpriority(os.PRIO_PROCESS, thread := threading.get_native_id(), max(_NICENESS, os.getpriority(0, thread)))


class WindowReading(Service):
    def __init__(self, views: Views) -> None:
        self.views = views
        self.background = ThreadPoolExecutor(1, "ocr", _stand_back)
        self.watches: dict[str, asyncio.Task[None]] = {}

    def keep_only(self, keys: list[str]) -> None:
        for key in self.watches.keys() - keys:
            self.watches.pop(key).cancel()

    async def watch(self, site: Site, daemon: Peer) -> None:
        """The watch ends with the first drawing, so a video wakes nobody until its window has been read again."""
        hands, watching = await self.views.hands.to(site.seat), contextlib.AsyncExitStack()
        pulse = await watching.enter_async_context(hands.drawing(site.window))

        async def wait(beats: int) -> None:
            with contextlib.suppress(LatticesError):
                async with watching:
                    await pulse.after(beats, None)
            daemon.notify(DRAWN, site.key)

        self.keep_only([each for each in self.watches if each != site.key])
        self.watches[site.key] = asyncio.create_task(wait(pulse.count))


@dataclass
class _Caller(Derived):
    call: Call
    reading: WindowReading


@job
async def watch(caller: _Caller, site: Site) -> None:
    await caller.reading.watch(site, caller.call.peer)


@job
async def keep_only(reading: WindowReading, keys: list[str]) -> None:
    reading.keep_only(keys)


@job
async def text_of(reading: WindowReading, site: Site, urgent: bool) -> Reading | None:
    """None for a browser's window that is private, or does not say whether it is."""
    async with reading.views.open(site) as view:
        if may_be_private_browsing(site.window, view.tree.top.name if view.tree else None):
            return None
        nodes = (await view.look()).nodes if view.tree else []
        if any(each.role not in _CHROME and (each.name or each.value) for each in nodes):
            return Reading("accessibility", _text_in(nodes))
        grey = await view.grey()
    reader = await reading.views.reader(site.languages)
    lines = await asyncio.get_running_loop().run_in_executor(None if urgent else reading.background, reader.read, grey)
    return Reading("ocr", "\n".join(each.text for each in lines))


def _text_in(nodes: list[Node]) -> str:
    said = (each for each in nodes[1:] if each.role != "password")
    return "\n".join(text for each in said for text in (each.name, each.value) if text)
