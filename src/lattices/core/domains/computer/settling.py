"""In Action: waiting for an app to finish answering an act, and telling what changed."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Literal

from lattices.core.api import LatticesError, Model
from lattices.core.domains.computer.spots import Found, Via
from lattices.core.domains.computer.views import View
from lattices.core.host.patience import Patience
from lattices.core.outline import changes

if TYPE_CHECKING:
    from lattices.core.desktop.atspi.tree import Look

Input = Literal["action", "pointer", "keys"]

#: How long a window with no tree may stay undrawn before the act is taken to have changed nothing.
PATIENCE = 0.3
#: How long text may take to show in a field.
ECHO_PATIENCE = 1.5
#: An app that never falls still is waited for this much longer.
_RESTLESS = 0.4
#: One that is silent, but at work, this much.
_STILL_WORKING = 2
#: A page's events this close together are one burst. A native app answers no question in the middle of one.
_BURST = 0.001
_STILL_PIXELS = 0.02
CHANGED_BYTES = 4000
_TITLED = ("window", "tab", "document")
_OF_THE_ACT_ITSELF = frozenset({"focused", "pressed"})


class Outcome(Model):
    """What a job did, for the daemon to finish and record."""

    via: Via
    input: Input
    element: str = ""
    replay: dict[str, Any] = {}
    changed: str = ""
    #: How many windows the app has said that it opened.
    opened: int = 0
    closed: bool = False
    secret: bool = False
    verified: bool | None = None
    evidence: str | None = None
    unreadable: bool = False

    @classmethod
    def on(cls, view: View, found: Found, input: Input) -> "Outcome":
        return cls(found.via, input, str(found), found.for_replay(view.window.frame))


def settling(
    view: View, outcome: Outcome, *, lag: float = 0, modest: bool = False
) -> contextlib.AbstractAsyncContextManager[None]:
    """Around an act: afterwards, wait for its effect and note that in the outcome.

    lag: Seconds that the toolkit is known to take before it acts.
    modest: Any sign of life is the whole effect, as when a caret or the focus moves.
    """
    return _by_tree(view, outcome, lag, modest) if view.tree else _by_pixels(view, outcome)


@contextlib.asynccontextmanager
async def _by_tree(view: View, outcome: Outcome, lag: float, modest: bool) -> AsyncIterator[None]:
    assert view.tree
    pulse, quiet = view.tree.mirror.pulse, view.tree.mirror.toolkit.quiet
    before = after = await view.look_once()
    # A dialog often stirs first and closes a moment later.
    answered = _closed_or_opened if view.tree.top.role == "dialog" else _answered
    yield
    await asyncio.sleep(lag)
    patience = Patience(view.tree.mirror.toolkit.patience, view.window.pid, most_extra=_STILL_WORKING)
    while True:
        heard = await patience.after(pulse, after.events)
        deadline = patience.deadline
        if view.tree.mirror.toolkit.shows_pages:
            await pulse.still(_BURST, deadline + _RESTLESS)
        after = await view.look(trusting=heard)
        await pulse.still(quiet, deadline + _RESTLESS)
        if time.monotonic() > deadline + _RESTLESS:
            after = await view.look(trusting=True)
            break
        if pulse.count == after.events and (not heard or modest or answered(before, after)):
            break
    outcome.opened, outcome.closed = len(after.others - before.others), not after.nodes
    outcome.changed = "" if outcome.closed else view.changes(before.nodes, after.nodes, CHANGED_BYTES)


def _closed_or_opened(before: "Look", after: "Look") -> bool:
    return before.others != after.others or not after.nodes


def _answered(before: "Look", after: "Look") -> bool:
    """Whether more has changed than that the act's target took the focus."""
    # A browser shows a page's new title before it has told of the rest.
    titles_come_first = any(each.role == "document" for each in after.nodes)
    if before.others != after.others or len(before.nodes) != len(after.nodes):
        return True
    return any(
        (was.ref, was.value) != (now.ref, now.value)
        or (was.name != now.name and not (titles_come_first and was.role in _TITLED))
        or ({*was.states} ^ {*now.states}) - _OF_THE_ACT_ITSELF
        for was, now in zip(before.nodes, after.nodes, strict=True)
        if was != now
    )


@contextlib.asynccontextmanager
async def _by_pixels(view: View, outcome: Outcome) -> AsyncIterator[None]:
    before = await view.grey()
    async with drawn_anew(view):
        yield
    try:
        outcome.changed = changes([], await view.read(unlike=before), CHANGED_BYTES)
    except LatticesError as error:
        # The act is done, so it must not be reported as failed for want of a picture of it.
        outcome.closed = error.code == "window_not_found"
        outcome.changed = "" if outcome.closed else f"What changed could not be read: {error}"


@contextlib.asynccontextmanager
async def drawn_anew(view: View) -> AsyncIterator[None]:
    """Afterwards, wait until the window has drawn and then been still."""
    async with (await view.input()).drawing(view.window) as drawn:
        count = drawn.count
        yield
        deadline = time.monotonic() + PATIENCE
        if await drawn.after(count, deadline):
            await drawn.still(_STILL_PIXELS, deadline + _RESTLESS)
