"""A tab's outline through all its frames, and the element that a ref, a label or a selector means."""

import asyncio
import contextlib
import re
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import msgspec

from lattices.core import outline
from lattices.core.api import LatticesError
from lattices.core.browser.devtools import Json, ProtocolError
from lattices.core.browser.tab import Tab
from lattices.core.browser.worlds import Element, World
from lattices.core.outline import Node
from lattices.core.outline.labels import Preference

T = TypeVar("T")

_FRAME_SECONDS = 3
_FRAME_MARK = re.compile("\x03([0-9]+)\x03")
#: How long an element is given to appear, be enabled or be uncovered.
_PATIENCE_SECONDS = 1.5
_PASSING = ("element_not_found", "element_not_visible", "element_covered", "element_disabled")
_FIELDS = frozenset(
    {"textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider", "checkbox", "radio", "switch"}
)
_CONTROLS = _FIELDS | {"button", "link", "tab", "option", "treeitem", "menuitem", "menuitemcheckbox", "menuitemradio"}


def is_field(node: Node) -> bool:
    return node.role in _FIELDS or "file" in node.states


def is_control(node: Node) -> bool:
    return node.role in _CONTROLS or "clickable" in node.states


class Spot(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    ref: str | None = None
    label: str | None = None
    selector: str | None = None

    def __bool__(self) -> bool:
        return bool(self.ref or self.label or self.selector)


class Walked(msgspec.Struct):
    nodes: list[Node]
    #: About how many more there are, when the walk stopped at its budget.
    beyond: int
    suspects: int
    title: str
    #: It begins at the anchor in the page's address.
    anchored: bool


async def walk(tab: Tab, world: World, options: Json) -> Walked:
    """A world's outline with those of its frames spliced in. The options are those of `outline` in walk.js."""
    walked = await world.ask(Walked, "outline", options)
    while walked.suspects and await world.open_declared_roots():
        walked = await world.ask(Walked, "outline", options)
    nodes = world.with_refs(walked.nodes)
    if not (shown := {world.numbers[each.ref] for each in nodes if each.role == "iframe"}):
        return walked
    within = options | {"number": None, "offset": 0, "maxBytes": 0, "anchor": None}
    inner = await _in_frames(tab, world, shown, lambda frame: walk(tab, frame, within))
    walked.nodes = []
    for node in nodes:
        walked.nodes.append(node)
        framed = inner.get(world.numbers[node.ref])
        for each in framed.nodes if framed else ():
            each.depth += node.depth + 1
            walked.nodes.append(each)
    return walked


async def markdown(tab: Tab, world: World, number: str | None = None) -> tuple[str, str]:
    """A world's title, and its main text or an element's with that of its frames spliced in."""
    title, text = await world.ask(tuple[str, str], "markdown", number)
    inner = await _in_frames(tab, world, set(_FRAME_MARK.findall(text)), lambda frame: markdown(tab, frame))
    return title, _FRAME_MARK.sub(lambda mark: inner[mark[1]][1] if mark[1] in inner else "", text).strip("\n")


async def _in_frames(tab: Tab, world: World, owners: set[str], read: Callable[[World], Awaitable[T]]) -> dict[str, T]:
    """Read the frames of the elements with these numbers. One that is stuck or has gone is left out."""
    found: dict[str, T] = {}

    async def visit(frame: World) -> None:
        with contextlib.suppress(ProtocolError, TimeoutError, LatticesError):
            async with asyncio.timeout(_FRAME_SECONDS):
                if (number := (await tab.frames.owner(frame)).number) in owners:
                    found[number] = await read(frame)

    await asyncio.gather(*map(visit, tab.frames.inside(world)))
    return found


async def find(tab: Tab, spot: Spot, prefer: Preference = is_control) -> Element:
    if spot.ref:
        return by_ref(tab, spot.ref)
    if spot.selector:
        return await _by_selector(tab, spot.selector)
    return by_ref(tab, (await _by_label(tab, spot.label or "", prefer)).ref)


def by_ref(tab: Tab, ref: str) -> Element:
    if found := tab.frames.element(ref.strip("[] ")):
        return found
    message = f"{ref[:40]} is not an element of this tab's present page."
    raise LatticesError("stale_ref", message, "Take a new snapshot, and use its refs.")


async def _by_label(tab: Tab, label: str, prefer: Preference) -> Node:
    top = await tab.top()
    # Only the lines that hold the label's longest plain word cross the pipe.
    word = max(re.findall(r"[a-z0-9]+", label.lower()), key=len, default="")
    nodes = (await walk(tab, top, {"cells": True, "holding": word})).nodes
    if not outline.labelled(nodes, label, loosely=True):
        nodes = (await walk(tab, top, {"cells": True})).nodes
    # The button "Sign In" is meant, although the heading "Sign in" is spelt more exactly.
    nodes = outline.labelled([each for each in nodes if prefer(each)], label) or nodes
    preferences = (prefer, is_control, lambda node: "disabled" not in node.states)
    try:
        return outline.one_labelled(nodes, label, prefer=preferences, loosely=True)
    except LatticesError as error:
        if error.code != "ambiguous_target":
            raise
        # A dialog's "Delete" is meant, not the one behind it that opened the dialog.
        clear = [each for each in outline.labelled(nodes, label, loosely=True)[:11] if prefer(each) or is_control(each)]
        clear = [each for each in clear if not await _is_behind_dialog(by_ref(tab, each.ref))]
        if len(clear) != 1 or len(error.candidates) >= 10:
            raise
        return clear[0]


async def _is_behind_dialog(element: Element) -> bool:
    return await element.world.ask(bool, "isBehindDialog", element.number)


async def _by_selector(tab: Tab, selector: str) -> Element:
    await tab.top()
    for world in tab.frames.all():
        nodes = world.with_refs(await world.ask(list[Node], "matching", selector))
        if len(nodes) == 1:
            return Element(world, world.numbers[nodes[0].ref])
        if nodes:
            candidates = [{"ref": each.ref, "role": each.role, "name": each.name} for each in nodes[:10]]
            message = f"Several elements match {selector[:100]!r}."
            raise LatticesError("ambiguous_target", message, "Name one by its ref.", candidates)
    raise LatticesError(
        "element_not_found", f"Nothing matches {selector[:100]!r}.", "browser.snapshot shows what is there."
    )


async def patiently(tab: Tab, attempt: Callable[[], Awaitable[T]]) -> T:
    """Try again at each change of the page, for a moment, while the obstacle is of a kind that passes."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return await attempt()
        except LatticesError as error:
            if error.code not in _PASSING or time.monotonic() > deadline:
                raise
        except ProtocolError:  # one document gave way to another
            if time.monotonic() > deadline:
                raise
        await next_change(tab)


async def next_change(tab: Tab) -> None:
    with contextlib.suppress(ProtocolError):
        await (await tab.top()).do("nextChange")


class Box(msgspec.Struct):
    x: float
    y: float
    width: float
    height: float


async def box_of(tab: Tab, element: Element) -> Box:
    """In the tab's viewport, once the element has been scrolled into it."""
    world, box = element.world, await element.world.ask(Box, "boxOf", element.number, False)
    while world.frame != tab.target:
        world, number = await tab.frames.owner(world)
        frame = await world.ask(Box, "boxOf", number, True)
        box.x, box.y = box.x + frame.x, box.y + frame.y
    return box
