"""The verbs that read the window table."""

import asyncio
from typing import Annotated

import msgspec

from lattices.core.api import Call, Count, LatticesError, Model, verb
from lattices.core.desktop.scene import Window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.windows.targets import Target


class WindowList(Model):
    when_none = "No windows."

    windows: list[Window]


class WindowMatch(Window, kw_only=True):
    """A window, and whether its `title`, `app` or `session` matched."""

    columns = "wid app title match_source"

    match_source: str


class WindowMatches(Model):
    when_none = "No window matches."

    windows: list[WindowMatch]


@verb("windows.list")
async def list_windows(desk: Desk) -> WindowList:
    """See every window, front to back, with its wid, app, title and frame.

    $ lattices windows list
    """
    return WindowList(desk.scene.windows)


@verb("windows.get", positional=("wid|app",))
async def get(desk: Desk, target: Target) -> Window:
    """Read one window; with no target, the front one.

    $ lattices windows get firefox
    """
    return await target.window(desk)


@verb("windows.search", positional=("query",))
async def search(desk: Desk, query: str, limit: Count = 50) -> WindowMatches:
    """Find a window by name or project when you do not know its wid.

    query: Words that must all appear in its title, app or session, in any letter case.
    limit: How many at most.

    $ lattices windows search "pull request"
    """
    words, found = query.casefold().split(), []
    for window in desk.scene.windows:
        fields = {"session": window.lattices_session or "", "title": window.title, "app": window.app}
        sources = [next((name for name, text in fields.items() if word in text.casefold()), None) for word in words]
        if sources and sources[0] and all(sources):
            found.append(WindowMatch(*msgspec.structs.astuple(window), match_source=sources[0]))
    return WindowMatches(found[:limit])


@verb("windows.pick", positional=("prompt",))
async def pick(
    call: Call,
    desk: Desk,
    prompt: str = "Click a window, or press Escape.",
    timeout_ms: Annotated[int, msgspec.Meta(ge=1, le=600_000)] = 120_000,
) -> Window:
    """Ask the person to click a window, when only they know which one they mean.

    prompt: What to tell them. It is sent to the caller as progress.
    timeout_ms: How long to wait.

    $ lattices windows pick
    """
    try:
        async with asyncio.timeout(timeout_ms / 1000):
            wid = await desk.system.pick(lambda: call.progress(prompt))
    except TimeoutError:
        raise LatticesError("timeout", "No window was clicked in time.", "Ask again, or use windows.list.") from None
    if wid is None:
        raise LatticesError("cancelled", "The person picked no window.", "Ask them, or use windows.list.")
    desk.scene = await desk.system.scene()
    return desk.window(wid)
