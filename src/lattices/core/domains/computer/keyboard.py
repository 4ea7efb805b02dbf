"""Keys and the clipboard."""

from typing import Annotated

import msgspec

from lattices.core.api import Text, job, verb
from lattices.core.desktop import keys as names
from lattices.core.desktop.hands import LONGEST_CLIPBOARD
from lattices.core.desktop.port import Seat
from lattices.core.domains.computer.leases import Guard
from lattices.core.domains.computer.operator import Acted, Operator
from lattices.core.domains.computer.settling import Outcome, settling
from lattices.core.domains.computer.spots import Spot
from lattices.core.domains.computer.views import Site, View, Views
from lattices.core.host.supervisor import Action


@job
async def do_press(views: Views, site: Site, chords: list[list[int]]) -> Outcome:
    async with views.open(site) as view:
        hands, outcome = await view.hands("press keys"), Outcome("focus", "keys")
        outcome.secret = _spells(chords) and await _may_take_a_password(view)
        async with settling(view, outcome, modest=len(chords[-1]) == 1 and chords[-1][0] != names.RETURN):
            await hands.press(site.window, chords)
        return outcome


def _spells(chords: list[list[int]]) -> bool:
    return any(names.character_of(key) and set(held) <= {names.SHIFT} for *held, key in chords)


async def _may_take_a_password(view: View) -> bool:
    """The keys themselves may move the focus, so any password field in the window counts."""
    return not view.tree or any(each.role == "password" for each in (await view.look(trusting=True)).nodes)


@verb("computer.press", changes=True, backend="action", positional=("keys",))
async def press(operator: Operator, keys: str) -> Acted:
    """Press keys in a window, and get what changed. It takes the keyboard, so prefer a menu path.

    keys: As "ctrl+s", or several: "down down enter".

    $ lattices computer press ctrl+s --app mousepad
    """
    chords = names.chords(keys)
    return (await operator.act(Spot(), {"keys": keys}, lambda site: operator.action.run(do_press, site, chords)))[0]


@job
async def use_clipboard(views: Views, seat: Seat, text: str | None) -> Text:
    hands = await views.hands.to(seat)
    if text is not None:
        await hands.set_clipboard(text)
    return Text(await hands.clipboard() if text is None else "")


@verb("computer.clipboard", changes=True, backend="action", positional=("text",), listing="rare")
async def clipboard(
    guard: Guard, action: Action, text: Annotated[str, msgspec.Meta(max_length=LONGEST_CLIPBOARD // 4)] | None = None
) -> Text:
    """Read a desktop's clipboard, or put text on it. On the person's desktop an agent needs attention for either.

    text: What to put there.

    $ lattices computer clipboard
    $ lattices computer clipboard "to be pasted" --desktop work
    """
    guard.require_attention("use their clipboard")
    async with guard.acting():
        if text is None:
            return await action.run(use_clipboard, guard.desk.seat, None)
        async with guard.step(None, {"text": text}) as step:
            step.withhold("text")
            return await action.run(use_clipboard, guard.desk.seat, text)
