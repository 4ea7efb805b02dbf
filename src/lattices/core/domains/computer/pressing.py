"""In Action: working one element, through its app where that offers a way, and otherwise with the pointer."""

import asyncio
import contextlib
from typing import TYPE_CHECKING, Literal

from lattices.core.api import LatticesError, Model, suggest
from lattices.core.desktop import overlays
from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.hands import Button, Hands, Point
from lattices.core.desktop.keys import MODIFIERS
from lattices.core.domains.computer.settling import CHANGED_BYTES, Outcome, settling
from lattices.core.domains.computer.spots import Found, as_nodes, point_of
from lattices.core.domains.computer.views import View, no_tree
from lattices.core.outline import page

if TYPE_CHECKING:
    from lattices.core.desktop.atspi.element import Element

Modifier = Literal["ctrl", "shift", "alt", "super"]

_POPUP_ACTIONS = ("showmenu", "menu.popup", "misc.insert-emoji")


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


async def press(view: View, found: Found, click: Click) -> Outcome:
    require_enabled(found)
    if found.element and click.plain and (outcome := await _through_app(view, found, found.element)):
        return outcome
    return await click_at(view, found, click, *await aimed(view, found, "click there with the pointer"))


async def click_at(view: View, found: Found, click: Click, hands: Hands, point: Point) -> Outcome:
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
    if overlays.takes_clicks(view.site.seat.name, point):
        message = f"At {point[0]},{point[1]}, {window} is covered by one of Lattices' own windows."
        raise LatticesError("window_covered", message, "Move the window, or ask the person.", [Rect(*point, 1, 1)])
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


async def require_unblocked(view: View) -> None:
    """Accessibility reaches behind a modal dialog, where the app expects nothing to happen.

    Qt never calls a dialog modal there, and no app says which of its windows one belongs to. X11 knows both.
    """
    if not (view.tree and view.last and (others := view.last.others)) or view.tree.mirror.toolkit.shows_pages:
        return
    title = await hands.modal_over(view.window) if (hands := await view.input_if_any()) else None
    if not view.tree.top.states & v.MODAL and all(e.states & v.MODAL and view.tree.mirror.shows(e) for e in others):
        title = title or min(each.name for each in others)
    if title is not None:
        message = f"{view.window} is waiting for its dialog {title[:100]!r}."
        raise LatticesError("blocked_by_dialog", message, "Answer that first. windows.list has its wid.")


async def _through_app(view: View, found: Found, element: "Element") -> Outcome | None:
    from lattices.core.desktop.atspi import controls

    assert view.tree
    mirror, outcome = view.tree.mirror, Outcome.on(view, found, "action")
    await require_unblocked(view)
    element = _control_around(element)
    if not view.site.attention and (listing := await _instead_of_opening(view, element)):
        outcome.changed = listing
        return outcome
    if not view.site.attention and _opens_popup(element):
        await view.hands(f"open the popup of {found}, which takes their keyboard")
    lag = mirror.toolkit.press_lag if element.role == "button" else 0
    if lag and (shortcut := await _quicker_by_pointer(view, found, element)):
        return await click_at(view, found, Click(), *shortcut)
    if (action := controls.click_among(element, await controls.actions(mirror, element))) is not None:
        async with settling(view, outcome, lag=lag, modest=element.role in v.FIELDS):
            if element.role == "cell" and not element.web:
                await controls.focus(mirror, element)  # the list acts on the row with its cursor
            await controls.perform(mirror, element, action)
        return outcome
    if element.role not in v.CHOICES or element.web or (element.sheet and element.sheet.editing):
        return None
    with contextlib.suppress(controls.Refused):
        async with settling(view, outcome, modest=bool(element.sheet)):
            if element.sheet:
                await view.tree.reveal(element)
            await controls.select(mirror, element)
        return outcome
    return None


async def _instead_of_opening(view: View, element: "Element") -> str | None:
    """The items of a closed menu. An open one grabs the keyboard and pointer, even from the background."""
    assert view.tree
    in_bar = element.role == "menuitem" and element.parent and element.parent.role == "menubar"
    if element.web or not (element.role == "menu" or (in_bar and element.children)):
        return None
    await view.tree.inside([element])
    # Qt puts a menu of its own between a title and its items.
    holder = element.children[0] if element.role != "menu" and element.children else element
    if not (items := [each for each in as_nodes(holder.children) if each.name]):
        await view.hands("open a menu")
    said = "It was left closed, since an open menu takes the person's keyboard. Click an item by label or menu path:"
    return f"{said}\n{page(items, CHANGED_BYTES).text}"


def _opens_popup(element: "Element") -> bool:
    if element.web or element.role in v.FIELDS:
        return False
    # GTK 4.8 has no state for it, but wraps the button of a menu in another, and that of a list in a combo box.
    wrapped = element.role == "button" and element.parent and element.parent.role in ("button", "combobox")
    return bool(wrapped or element.role in ("menu", "combobox") or element.states & v.HAS_POPUP)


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
    hands, point = await view.hands("click there with the pointer"), box.middle
    return (hands, point) if await hands.reaches(view.window, point) else None


async def perform(view: View, found: Found, action: str) -> Outcome:
    from lattices.core.desktop.atspi import controls

    if not (view.tree and found.element):
        raise no_tree(view.window)
    require_enabled(found)
    await require_unblocked(view)
    mirror, outcome = view.tree.mirror, Outcome.on(view, found, "action")
    names = [each.lower() for each in await controls.actions(mirror, found.element)]
    if action.lower() in names:
        if not view.site.attention and (action.lower() in _POPUP_ACTIONS or _opens_popup(found.element)):
            await view.hands(f"open the popup of {found}, which takes their keyboard")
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
