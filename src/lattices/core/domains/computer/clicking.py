"""Clicking an element, a text, a point, a menu's item or a choice."""

from typing import Annotated

import msgspec

from lattices.core.api import LatticesError, job, verb
from lattices.core.api.models import RARE
from lattices.core.desktop.hands import Button, Hands
from lattices.core.domains.computer.choosing import choose_from, follow_menu
from lattices.core.domains.computer.operator import Acted, Operator
from lattices.core.domains.computer.pressing import Click, Modifier, perform, press
from lattices.core.domains.computer.settling import Outcome
from lattices.core.domains.computer.spots import Label, Spot, Where, find, of_element
from lattices.core.domains.computer.views import Site, View, Views


@job
async def do_click(views: Views, site: Site, spot: Spot, click: Click) -> Outcome:
    async with views.open(site) as view:
        if site.attention or not (hands := await view.input_if_any()):
            return await _click(view, spot, click)
        before = await hands.popups(site.window)
        try:
            outcome = await _click(view, spot, click)
        finally:
            closed = await _close_popups(view, hands, before)
        if closed:
            said = "It opened a popup, which took the person's keyboard and was closed. Using it needs attention."
            outcome.changed = "\n".join(filter(None, [said, outcome.changed]))
        return outcome


async def _close_popups(view: View, hands: Hands, before: set[int]) -> bool:
    """Nothing foretells the popup of a plain button. One that the person had open is left alone."""
    if not (await hands.popups(view.window) - before and await hands.free_keyboard()):
        return False
    await hands.catch_up(view.window)
    return True


async def _click(view: View, spot: Spot, click: Click) -> Outcome:
    if click.menu:
        return await follow_menu(view, [each.strip() for each in click.menu.split(">")])
    found = await find(view, spot, to_type=bool(click.choose))
    if click.choose:
        return await choose_from(view, found, click.choose)
    # Qt lists a combo box's choices even while it is closed.
    holder = found.element.parent.parent if found.element and found.element.parent else None
    if holder and holder.role == "combobox" and found.node and found.node.role == "listitem" and click.plain:
        return await choose_from(view, of_element(holder), found.node.name)
    if click.action:
        return await perform(view, found, click.action)
    return await press(view, found, click)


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
    """Click an element, text or point (desktop pixels), in the background if possible, and get what changed.

    menu: A path, as "File > Save As".
    choose: The item to pick in this combo box or list.
    button: Which one.
    count: 2 is a double click.
    hold: Modifier keys to hold.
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
