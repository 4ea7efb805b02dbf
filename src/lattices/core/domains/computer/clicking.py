"""Clicking: through the app where it offers a way, and otherwise with the pointer."""

import asyncio
import contextlib
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from lattices.core.api import LatticesError, Model, job, suggest, verb
from lattices.core.api.models import RARE
from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.desktop.hands import Button, Hands, Point
from lattices.core.desktop.keys import MODIFIERS
from lattices.core.domains.computer.operator import Acted, Operator
from lattices.core.domains.computer.settling import CHANGED_BYTES, Outcome, settling
from lattices.core.domains.computer.spots import Found, Label, Spot, Where, find, of_element, point_of
from lattices.core.domains.computer.views import Site, View, Views, no_tree
from lattices.core.outline import Node, changes, not_found
from lattices.core.outline.labels import plain

if TYPE_CHECKING:
    from lattices.core.desktop.atspi.mirror import Element

Modifier = Literal["ctrl", "shift", "alt", "super"]
_HOVERS = 20


class Click(Model):
    button: Button = "left"
    count: int = 1
    hold: list[Modifier] = []
    menu: str | None = None
    choose: str | None = None
    action: str | None = None

    @property
    def plain(self) -> bool:
        return self.button == "left" and self.count == 1 and not self.hold


@job
async def do_click(views: Views, site: Site, spot: Spot, click: Click) -> Outcome:
    async with views.open(site) as view:
        if click.menu:
            return await _follow_menu(view, [each.strip() for each in click.menu.split(">")])
        found = await find(view, spot, to_type=bool(click.choose))
        if click.choose:
            return await choose(view, found, click.choose)
        if click.action:
            return await _perform(view, found, click.action)
        return await press(view, found, click)


async def press(view: View, found: Found, click: Click) -> Outcome:
    require_enabled(found)
    if found.element and click.plain and (outcome := await _through_app(view, found, found.element)):
        return outcome
    return await _click_at(view, found, click, *await aimed(view, found, "click there with the pointer"))


async def _click_at(view: View, found: Found, click: Click, hands: Hands, point: Point) -> Outcome:
    outcome = Outcome.on(view, found, "pointer")
    async with settling(view, outcome, modest=bool(found.node and found.node.role in v.FIELDS)):
        await hands.move(point)
        async with hands.holding([MODIFIERS[each] for each in click.hold]):
            await hands.click(click.button, click.count)
    return outcome


async def aimed(view: View, found: Found, to_do: str) -> tuple[Hands, Point]:
    """The pointer and where to put it, once it is sure that a click there reaches this window and no other."""
    hands = await view.hands(to_do)
    point, window = await point_of(view, found), view.window
    if await hands.reaches(window, point):
        return hands, point
    if window.frame.contains(*point):
        message = f"At {point[0]},{point[1]}, {window} is covered or off the screen."
        raise LatticesError("window_covered", message, "Deal with what is in front, or move the window.")
    hint = f"It is {window.frame}. Points are in desktop pixels, unless you set relative."
    raise LatticesError("outside_window", f"{point[0]},{point[1]} is outside {window}.", hint)


def require_enabled(found: Found) -> None:
    if found.node and "disabled" in found.node.states:
        raise LatticesError("element_disabled", f"{found} cannot be used now.", "Do what enables it first.")


async def _through_app(view: View, found: Found, element: "Element") -> Outcome | None:
    from lattices.core.desktop.atspi import controls

    assert view.tree
    mirror, outcome = view.tree.mirror, Outcome.on(view, found, "action")
    element = _control_around(element)
    lag = mirror.toolkit.press_lag if element.role == "button" else 0
    if lag and (shortcut := await _quicker_by_pointer(view, found, element)):
        return await _click_at(view, found, Click(), *shortcut)
    if (action := controls.click_among(element, await controls.actions(mirror, element))) is not None:
        async with settling(view, outcome, lag=lag, modest=element.role in v.FIELDS):
            await controls.perform(mirror, element, action)
        return outcome
    if element.role not in v.CHOICES or element.web:
        return None
    with contextlib.suppress(controls.Refused):
        async with settling(view, outcome):
            await controls.select(mirror, element)
        return outcome
    return None


def _control_around(element: "Element") -> "Element":
    """A click on a native label or icon is one on the row or button that holds it."""
    holder: Element | None = element
    while holder and not element.web and holder.role in ("text", "image", "group"):
        holder = holder.parent
    return holder if holder and holder.role in ("button", "listitem", "menuitem", "checkbox", "radio") else element


async def _quicker_by_pointer(view: View, found: Found, element: "Element") -> tuple[Hands, Point] | None:
    """On a hidden desktop the pointer is nobody's, and a real click does not wait for a button's animation."""
    assert view.tree and view.last
    if not view.site.seat.name or any("expanded" in each.states or each.role == "menu" for each in view.last.nodes):
        return None
    uncovered, (box,) = await asyncio.gather(view.tree.is_uncovered(element), view.boxes([element]))
    if not (uncovered and box):
        return None
    hands, point = await view.hands("click there with the pointer"), (box.x + box.w // 2, box.y + box.h // 2)
    return (hands, point) if await hands.reaches(view.window, point) else None


async def _perform(view: View, found: Found, action: str) -> Outcome:
    from lattices.core.desktop.atspi import controls

    if not (view.tree and found.element):
        raise no_tree(view.window)
    require_enabled(found)
    mirror, outcome = view.tree.mirror, Outcome.on(view, found, "action")
    names = [each.lower() for each in await controls.actions(mirror, found.element)]
    if action.lower() in names:
        async with settling(view, outcome, lag=mirror.toolkit.press_lag if found.element.role == "button" else 0):
            await controls.perform(mirror, found.element, names.index(action.lower()))
    elif action == "focus":
        await view.hands("move the focus")
        async with settling(view, outcome, modest=True):
            if not await controls.focus(mirror, found.element):
                raise LatticesError("unsupported", f"{found} cannot be given the focus.", "Click it.")
    elif action in ("press", "showMenu"):
        return await press(view, found, Click("left" if action == "press" else "right"))
    else:
        hint = suggest(action, names, f"It has: {', '.join(['focus', *names])}.")
        raise LatticesError("action_not_found", f"{found} has no action {action[:40]!r}.", hint, names)
    return outcome


async def _follow_menu(view: View, path: list[str]) -> Outcome:
    """Go down through closed menus where the app lists their items, and open those where it does not."""
    if not view.tree:
        raise no_tree(view.window)
    before = await view.look(trusting=True)
    found = await find(view, Spot(label=path[0] or " "))
    for label in path[1:]:
        inside = await view.tree.inside([found.element] if found.element else [])
        if item := _item_named(inside, label):
            found = of_element(item)
        elif any(each.role == "menuitem" for each in inside):
            raise not_found(_as_nodes(inside), label, "menuitem")
        else:
            await press(view, found, Click())
            found = await find(view, Spot(label=label or " "))
    outcome = await press(view, found, Click())
    outcome.replay = {}
    if not outcome.closed and view.last:
        outcome.changed = changes(before.nodes, view.last.nodes, CHANGED_BYTES)
    return outcome


async def choose(view: View, found: Found, label: str) -> Outcome:
    """Pick an item of a combo box, list or tab strip."""
    if not (view.tree and found.element):
        raise no_tree(view.window)
    require_enabled(found)
    holder, before, mirror = found.element, await view.look(trusting=True), view.tree.mirror
    inside = await view.tree.inside([holder])
    item = _item_named(inside, label)
    if not item and any(each.role in v.CHOICES for each in inside):
        raise not_found(_as_nodes(inside), label, "choice")
    if item and (holder.role != "combobox" or item.role == "menuitem"):
        outcome = await press(view, of_element(item), Click())
    else:
        # Its list exists only while open, or as in Qt, selecting in the list does not choose.
        await view.hands("open that list")
        await press(view, found, Click())
        if not (item := _item_named(await view.tree.inside([holder]), label)):
            item = (await find(view, Spot(label=label))).element
        if not item:
            raise not_found([], label, "choice")
        outcome = await _click_at(view, found, Click(), *await _hover(view, item))
    outcome.element, outcome.replay = str(found), found.for_replay(view.window.frame)
    if not outcome.closed and view.last:
        outcome.changed = changes(before.nodes, view.last.nodes, CHANGED_BYTES)
    await mirror.fetch([item, holder], hidden=True)
    outcome.verified = bool(item.states & v.SELECTED) or plain(label) == plain(holder.name)
    if holder.role == "combobox" and mirror.toolkit.says_showing and not (outcome.verified or outcome.closed):
        raise LatticesError("not_chosen", f"{found} did not take {label[:100]!r}.", "See what it shows now.")
    return outcome


async def _hover(view: View, item: "Element") -> tuple[Hands, Point]:
    """A list that has only just opened ignores a click until it is on the screen and the pointer has moved in it."""
    assert view.tree
    for _ in range(_HOVERS):
        hands, point = await aimed(view, of_element(item), "choose with the pointer")
        await hands.glide((point[0] - 15, point[1]), point, 0.05)
        await view.tree.mirror.fetch([item])
        if item.states & (v.SELECTED | v.FOCUSED):
            break
    return hands, point


def _item_named(elements: list["Element"], label: str) -> "Element | None":
    """Of several, the outermost."""
    items = [each for each in elements if each.role in v.CONTROLS and plain(each.name) == plain(label)]
    return min(items, key=_depth, default=None)


def _depth(element: "Element") -> int:
    return 1 + _depth(element.parent) if element.parent else 0


def _as_nodes(elements: list["Element"]) -> list[Node]:
    return [Node("", each.role, each.name.strip()) for each in elements if each.role in v.CONTROLS]


@verb("computer.click", changes=True, backend="action", positional=("label",))
async def click(
    operator: Operator,
    where: Where,
    menu: Label | None = None,
    choose: Label | None = None,
    button: Button = "left",
    count: Annotated[int, msgspec.Meta(ge=1, le=3)] = 1,
    hold: Annotated[list[Modifier], RARE] | None = None,
    action: Annotated[Label, RARE] | None = None,
) -> Acted:
    """Click an element, text or point in a window, and get what changed. In the background where the app allows.

    menu: A path, as "File > Save As".
    choose: The item to pick in this combo box or list.
    action: One from computer.resolve, or focus.

    $ lattices computer click 7 --app calculator
    $ lattices computer click --app mousepad --menu "File > Save As"
    $ lattices computer click Size --choose Large --app chromium
    """
    how = Click(button, count, hold or [], menu, choose, action)
    if where.spot.given == bool(menu) or sum([bool(menu), bool(choose), bool(action), not how.plain]) > 1:
        hint = "Give menu alone; or ref, label or x and y, with at most one of choose, action or a kind of click."
        raise LatticesError("invalid_params", "It is unclear what to click.", hint)
    run = operator.action.run
    return (
        await operator.act(where.spot, msgspec.to_builtins(how), lambda site: run(do_click, site, where.spot, how))
    )[0]
