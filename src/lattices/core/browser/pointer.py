"""Clicking, hovering, dragging and scrolling, as trusted input."""

import asyncio
from typing import Literal

import msgspec

from lattices.core.api import LatticesError, job
from lattices.core.browser import elements
from lattices.core.browser.act import Account, Act, Patience, Point, acting
from lattices.core.browser.devtools import Json, ProtocolError
from lattices.core.browser.elements import Spot
from lattices.core.browser.sessions import Visit
from lattices.core.browser.tab import Tab
from lattices.core.browser.worlds import Element

Button = Literal["left", "right", "middle"]
Direction = Literal["up", "down", "left", "right"]
#: An element, or a point of the viewport.
Place = Spot | tuple[float, float]

_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_ATTEMPTS = 3
_DRAG_STEPS = 6


class Press(msgspec.Struct):
    button: Button = "left"
    count: int = 1
    modifiers: int = 0


def _mouse(tab: Tab, kind: str, point: Point, **details: object) -> asyncio.Future[Json]:
    return tab.wire.send("Input.dispatchMouseEvent", type=kind, x=point.x, y=point.y, **details)


async def _press(tab: Tab, point: Point, press: Press) -> None:
    # Sent together: alone, a move is held back until the next frame.
    sent = [_mouse(tab, "mouseMoved", point, modifiers=press.modifiers)]
    for count in range(1, press.count + 1):
        details = {"button": press.button, "clickCount": count, "modifiers": press.modifiers}
        sent.append(_mouse(tab, "mousePressed", point, **details, buttons=_BUTTON_BITS[press.button]))
        sent.append(_mouse(tab, "mouseReleased", point, **details))
    await asyncio.gather(*sent)


async def _point_of(act: Act, place: Place) -> Point:
    if isinstance(place, Spot):
        return (await act.reach(place, enabled=False))[1]
    view = await (await act.tab.top()).ask(dict[str, float], "viewport")
    if not (0 <= place[0] < view["width"] and 0 <= place[1] < view["height"]):
        hint = f"The viewport is {view['width']:g}×{view['height']:g}."
        raise LatticesError("invalid_params", f"{place[0]:g},{place[1]:g} is outside the page.", hint)
    await act.begin()
    return Point(*place)


async def press_on(act: Act, spot: Spot, press: Press) -> None:
    """Press an element and nothing else: the page swallows a press that would land elsewhere."""

    async def aim() -> tuple[Element, Point | None]:
        element = await elements.find(act.tab, spot)
        try:
            return element, await act.aim(element, guarded=True)
        except LatticesError as error:
            if error.code == "element_not_visible" and await _choose_option(act, element):
                return element, None
            raise

    for _ in range(_ATTEMPTS):
        element, point = await elements.patiently(act.tab, aim)
        try:
            if point:
                await _press(act.tab, point, press)
            if not point or await element.world.ask(str, "unguard") != "missed":
                return
        except ProtocolError:  # the press took the page away
            return
    raise LatticesError(
        "element_covered", "The element keeps moving from under the pointer.", "Wait until it is still."
    )


async def _choose_option(act: Act, element: Element) -> bool:
    if not (option := await element.world.ask(list[str], "listOf", element.number)):
        return False
    await act.aim(Element(element.world, option[0]))
    await element.world.do("pick", option[0], option[1:])
    return True


@job
async def click(visit: Visit, place: Place, press: Press, patience: Patience) -> Account:
    async with acting(visit, patience) as act:
        if isinstance(place, Spot):
            await press_on(act, place, press)
        else:
            await _press(act.tab, await _point_of(act, place), press)
    return act.account


@job
async def hover(visit: Visit, place: Place) -> Account:
    async with acting(visit, Patience()) as act:
        await _mouse(act.tab, "mouseMoved", await _point_of(act, place))
        act.frames = 1
    return act.account


@job
async def drag(visit: Visit, start: Place, end: Place) -> Account:
    async with acting(visit, Patience()) as act:
        tab, held = act.tab, {"button": "left", "buttons": 1}
        await _point_of(act, end)  # so that nothing is picked up that cannot be put down
        at = first = await _point_of(act, start)
        _mouse(tab, "mouseMoved", at)
        await _mouse(tab, "mousePressed", at, **held, clickCount=1)
        try:
            await _mouse(tab, "mouseMoved", Point(at.x + 5, at.y + 5), **held)
            last = await _drop_point(act, end)
            for step in [*range(1, _DRAG_STEPS + 1), _DRAG_STEPS]:
                at = Point(*(a + (b - a) * step / _DRAG_STEPS for a, b in ((first.x, last.x), (first.y, last.y))))  # type: ignore[arg-type]
                await _mouse(tab, "mouseMoved", at, **held)
        finally:
            released = _mouse(tab, "mouseReleased", at, button="left", clickCount=1)
        await released
        act.frames = 1
    return act.account


async def _drop_point(act: Act, end: Place) -> Point:
    """What is being dragged may cover its destination, which is no obstacle."""
    if not isinstance(end, Spot):
        return Point(*end)
    box = await elements.box_of(act.tab, await elements.find(act.tab, end))
    return Point(box.x + box.width / 2, box.y + box.height / 2)


@job
async def scroll(visit: Visit, spot: Spot, direction: Direction | None, pixels: int | None) -> Account:
    async with acting(visit, Patience()) as act:
        top = await act.tab.top()
        view = await top.ask(dict[str, float], "viewport")
        point = await _point_of(act, spot or (view["width"] / 2, view["height"] / 2))
        before = await top.ask(dict[str, int], "scrollAt", point.x, point.y)
        if direction:
            sideways = direction in ("left", "right")
            distance = (pixels or 0.8 * view["width" if sideways else "height"]) * (
                -1 if direction in ("up", "left") else 1
            )
            wheel = {"deltaX": distance * sideways, "deltaY": distance * (not sideways)}
            await asyncio.gather(_mouse(act.tab, "mouseMoved", point), _mouse(act.tab, "mouseWheel", point, **wheel))
        for _ in range(3):
            await top.do("nextFrame")
            position = await top.ask(dict[str, int], "scrollAt", point.x, point.y)
            if direction and abs(position["top"] - before["top"]) >= abs(distance) - 1:
                break
        act.notes.append(f"scrolled to {position['top']} of {position['most']}")
    return act.account
