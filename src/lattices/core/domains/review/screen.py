"""An agent's hidden desktop for a browser: a picture at a time, and the person's pointer and keys."""

import asyncio
import io
import zlib
from typing import Annotated, Literal

import msgspec

from lattices.core.api import Call, LatticesError, Model, job, verb
from lattices.core.api.models import Fraction
from lattices.core.desktop import keys
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.hands import Direction, Point
from lattices.core.desktop.hidden.registry import HiddenDesktop, HiddenDesktops
from lattices.core.desktop.port import Seat
from lattices.core.desktop.scene import Window
from lattices.core.domains.capture.screenshots import Cameras, Side
from lattices.core.domains.computer.floor import Floors
from lattices.core.domains.computer.views import Views
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.desktop.watching import LiveViews
from lattices.core.domains.review.subject import Reviewed
from lattices.core.host.supervisor import Action

Typing = Annotated[str, msgspec.Meta(max_length=keys.MOST_CHORDS)]
_QUALITY, _NOTCHES = 80, 3


class AgentScreen(Model):
    """`jpeg` is left out while the picture is still the one with that `stamp`."""

    stamp: int
    jpeg: bytes | None = None
    taken_over: bool = False


class Operated(Model):
    desktop: str
    taken_over: bool


@job
async def look(cameras: Cameras, seat: Seat, frame: Rect, fit: int, since: int | None) -> AgentScreen:
    from lattices.core.desktop import png

    def encoded() -> AgentScreen:
        if (stamp := zlib.crc32(pixels.tobytes(), fit)) == since:
            return AgentScreen(stamp)
        picture, jpeg = png.picture(pixels), io.BytesIO()
        picture.thumbnail((fit, fit))
        picture.save(jpeg, "JPEG", quality=_QUALITY)
        return AgentScreen(stamp, jpeg.getvalue())

    camera = await cameras.of(seat)
    async with camera.lock:
        pixels = await camera.grab(frame)
        return await asyncio.to_thread(encoded)


@job
async def point(views: Views, seat: Seat, at: Point, scroll: Direction | None) -> Operated:
    hands = await views.hands.to(seat)
    await hands.move(at)
    await (hands.scroll(scroll, _NOTCHES) if scroll else hands.click("left", 1))
    return Operated(seat.name, True)


@job
async def strike(views: Views, seat: Seat, window: Window, chords: list[list[int]]) -> Operated:
    await (await views.hands.to(seat)).press(window, chords)
    return Operated(seat.name, True)


def _desktop(reviewed: Reviewed) -> HiddenDesktop:
    if not reviewed.desktop:
        hint = "One opens when a started agent first shows a window."
        raise LatticesError("desktop_not_found", f"{reviewed.info.label} has no hidden desktop open.", hint)
    return reviewed.desktop


def _whole(desktop: HiddenDesktop) -> Rect:
    width, height = map(int, desktop.size.split("x"))
    return Rect(0, 0, width, height)


@verb("agents.screen", who="person", backend="action", positional=("agent",), listing="rare")
async def screen(
    reviewed: Reviewed,
    hidden: HiddenDesktops,
    floors: Floors,
    action: Action,
    max_side: Side = 1280,
    since: int | None = None,
) -> AgentScreen:
    """Get the current picture of an agent's hidden desktop, to show it live. Nothing is saved.

    max_side: Scale down to fit this many pixels.
    since: The `stamp` of the picture that you have.

    $ lattices agents screen api --json
    """
    if reviewed.relay:
        return await reviewed.afar("agents.screen", AgentScreen, maxSide=max_side, since=since)
    desktop = _desktop(reviewed)
    seen = await action.run(look, hidden.use(desktop), _whole(desktop), max_side, since)
    seen.taken_over = floors.of(desktop.name).taken_over
    return seen


@verb("agents.operate", changes=True, who="person", positional=("agent", "act", "text"), listing="rare")
async def operate(
    call: Call,
    reviewed: Reviewed,
    hidden: HiddenDesktops,
    views: LiveViews,
    desks: Desks,
    action: Action,
    act: Literal["takeOver", "handBack", "click", "scrollUp", "scrollDown", "type", "press"],
    text: Typing = "",
    x: Fraction = 0.5,
    y: Fraction = 0.5,
) -> Operated:
    """Take over an agent's hidden desktop without a viewer, use it, and hand it back. No run records what you type.

    act: All but the first need the desktop to be taken over.
    text: What to type, or the keys to press.
    x: Where to click or scroll, from 0 at the left to 1 at the right.
    y: And from 0 at the top.

    $ lattices agents operate api takeOver
    $ lattices agents operate api press enter
    """
    if reviewed.relay:
        return await reviewed.afar("agents.operate", Operated, act=act, text=text, x=x, y=y)
    desktop = _desktop(reviewed)
    shown, seat, whole = views.of(desktop.name), hidden.use(desktop), _whole(desktop)
    if act == "handBack" and not shown.viewer:
        await views.stop(desktop.name)
    elif act in ("takeOver", "handBack"):
        await views.show(call, desktop, viewer=bool(shown.viewer), control=act == "takeOver")
    elif not shown.taken_over:
        raise LatticesError("not_taken_over", f"{desktop.name} is in its agent's hands.", "Take it over first.")
    elif act in ("type", "press"):
        if not (front := (await (await desks.window_system(seat)).scene()).front):
            raise LatticesError("window_not_found", "No window there has the keyboard.", "Click one first.")
        chords = keys.chords(text) if act == "press" else [[keys.keysym_of(each)] for each in text]
        await action.run(strike, seat, front, chords)
    else:
        at = round(x * (whole.w - 1)), round(y * (whole.h - 1))
        await action.run(point, seat, at, None if act == "click" else "up" if act == "scrollUp" else "down")
    return Operated(desktop.name, views.of(desktop.name).taken_over)
