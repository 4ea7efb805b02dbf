"""The verbs that read the window table."""

import asyncio
import contextlib
from typing import Annotated, ClassVar

import msgspec

from lattices.core.api import Call, Count, Event, Events, LatticesError, Model, verb
from lattices.core.api.models import RARE
from lattices.core.api.services import Services
from lattices.core.desktop.scene import Window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.search.queries import Query, QueryText
from lattices.core.domains.windows.targets import Target


class WindowList(Model):
    when_none = "No windows."

    windows: list[Window]


class WindowMatch(Window, kw_only=True):
    """A window, and whether its `title`, `app` or `session` matched, or with `ocr` text that it has shown."""

    columns = "wid app title match_source ocr_snippet"

    match_source: str
    ocr_snippet: str | None = None


class WindowMatches(Model):
    when_none = "No window matches."

    windows: list[WindowMatch]


class Picking(Event):
    """The person is being asked to click a window, or with no `prompt` no longer."""

    event: ClassVar[str] = "windows.picking"

    prompt: str | None
    agent: str | None = None
    desktop: str | None = None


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
async def search(
    call: Call, services: Services, desk: Desk, query: QueryText, limit: Count = 50, ocr: Annotated[bool, RARE] = True
) -> WindowMatches:
    """Find a window by name or project when you do not know its wid.

    query: Words that must all appear in its title, app or session, in any letter case.
    limit: How many at most.
    ocr: Then also the windows that screen memory has seen these words in.

    $ lattices windows search "pull request"
    """
    words, found, others = query.casefold().split(), [], []
    for window in desk.scene.windows:
        fields = {"session": window.lattices_session or "", "title": window.title, "app": window.app}
        sources = [next((name for name, text in fields.items() if word in text.casefold()), None) for word in words]
        if sources and sources[0] and all(sources):
            found.append(WindowMatch(*msgspec.structs.astuple(window), match_source=sources[0]))
        else:
            others.append(window)
    if ocr and words and len(found) < limit:
        from lattices.core.domains.ocr.finding import shown_in  # or every listing would load screen memory

        snippets = {}
        with contextlib.suppress(LatticesError):  # such as a locked screen, which hides no title
            snippets = await shown_in(call, services, desk, Query.parse(query), others)
        found += [
            WindowMatch(*msgspec.structs.astuple(each), match_source="ocr", ocr_snippet=snippets[each.wid])
            for each in others
            if each.wid in snippets
        ]
    return WindowMatches(found[:limit])


@verb("windows.pick", positional=("prompt",))
async def pick(
    call: Call,
    desk: Desk,
    events: Events,
    prompt: str = "Click a window, or press Escape.",
    timeout_ms: Annotated[int, msgspec.Meta(ge=1, le=600_000)] = 120_000,
) -> Window:
    """Ask the person to click a window, when only they know which one they mean.

    prompt: What to tell them.
    timeout_ms: How long to wait.

    $ lattices windows pick
    """

    def ask() -> None:
        call.progress(prompt)
        events.emit(Picking(prompt, call.agent, desk.seat.name or None))

    try:
        async with asyncio.timeout(timeout_ms / 1000):
            wid = await desk.system.pick(ask)
    except TimeoutError:
        raise LatticesError("timeout", "No window was clicked in time.", "Ask again, or use windows.list.") from None
    finally:
        events.emit(Picking(None, call.agent, desk.seat.name or None))
    if wid is None:
        raise LatticesError("cancelled", "The person picked no window.", "Ask them, or use windows.list.")
    desk.scene = await desk.system.scene()
    return desk.window(wid)
