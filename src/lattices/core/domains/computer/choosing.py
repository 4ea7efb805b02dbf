"""In Action: following a path through menus, and picking from a list."""

import contextlib
from typing import TYPE_CHECKING

from lattices.core.api import LatticesError
from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.desktop.hands import Hands, Point
from lattices.core.domains.computer.pressing import Click, aimed, click_at, press, require_enabled
from lattices.core.domains.computer.settling import CHANGED_BYTES, Outcome
from lattices.core.domains.computer.spots import Found, Spot, as_nodes, find, of_element
from lattices.core.domains.computer.views import View, no_tree
from lattices.core.outline import labelled, not_found
from lattices.core.outline.labels import plain

if TYPE_CHECKING:
    from lattices.core.desktop.atspi.element import Element

_HOVERS = 20


async def follow_menu(view: View, path: list[str]) -> Outcome:
    """Go down through closed menus where the app lists their items, and open those where it does not."""
    if not view.tree:
        raise no_tree(view.window)
    before = await view.look(trusting=True)
    # A toolbar often has a button with a menu's name.
    titles = (each for each in labelled(before.nodes, path[0] or " ") if each.role in ("menu", "menuitem"))
    found = await find(view, Spot(label=path[0] or " ", role=next((each.role for each in titles), None)))
    for label in path[1:]:
        inside = await view.tree.inside([found.element] if found.element else [])
        if item := _item_named(inside, label):
            found = of_element(item)
        elif any(each.role == "menuitem" for each in inside):
            raise not_found(as_nodes(inside), label, "menuitem")
        else:
            await press(view, found, Click())
            found = await find(view, Spot(label=label or " "))
    outcome = await press(view, found, Click())
    outcome.replay = {}
    if not outcome.closed and view.last:
        outcome.changed = view.changes(before.nodes, view.last.nodes, CHANGED_BYTES) or outcome.changed
    return outcome


async def choose_from(view: View, found: Found, label: str) -> Outcome:
    """Pick an item of a combo box, list or tab strip."""
    if not (view.tree and found.element):
        raise no_tree(view.window)
    if found.element.role == "text":
        raise LatticesError("not_editable", f"{found} has no choices.", "Name the combo box or list by its ref.")
    require_enabled(found)
    holder, before, mirror = found.element, await view.look(trusting=True), view.tree.mirror
    inside = await view.tree.inside([holder])
    item = _item_named(inside, label)
    if not item and any(each.role in v.CHOICES for each in inside):
        raise not_found(as_nodes(inside), label, "choice")
    if item and (holder.role != "combobox" or item.role == "menuitem"):
        outcome = await press(view, of_element(item), Click())
    else:
        # Its list exists only while open, or as in Qt, selecting in the list does not choose.
        await view.hands("open that list")
        if not (item and await _lights_up(view, item)):
            await press(view, found, Click())
        if not (item := _item_named(await view.tree.inside([holder]), label)):
            item = (await find(view, Spot(label=label))).element
        if not item:
            raise not_found([], label, "choice")
        if item.role == "cell":
            outcome = await press(view, of_element(item), Click())
        else:
            outcome = await click_at(view, found, Click(), *await _hover(view, item))
    outcome.element, outcome.replay = str(found), found.for_replay(view.window.frame)
    if not outcome.closed and view.last:
        outcome.changed = view.changes(before.nodes, view.last.nodes, CHANGED_BYTES)
    await mirror.fetch([item, holder], hidden=True)
    outcome.verified = bool(item.states & v.SELECTED) or plain(label) in (plain(holder.name), plain(holder.value))
    if holder.role == "combobox" and mirror.toolkit.says_showing and not (outcome.verified or outcome.closed):
        raise LatticesError("not_chosen", f"{found} did not take {label[:100]!r}.", "See what it shows now.")
    return outcome


async def _lights_up(view: View, item: "Element") -> bool:
    """Whether its list is open already, which Qt does not say."""
    if item.states & v.SELECTED:
        return False
    with contextlib.suppress(LatticesError):
        await _hover(view, item, 1)
    return bool(item.states & v.SELECTED)


async def _hover(view: View, item: "Element", tries: int = _HOVERS) -> tuple[Hands, Point]:
    """A list that has only just opened ignores a click until it is on the screen and the pointer has moved in it."""
    assert view.tree
    for _ in range(tries):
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
