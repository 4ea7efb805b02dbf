"""Entering text, and reading it back."""

import math
import re
import time
from typing import TYPE_CHECKING, Annotated

import msgspec

from lattices.core.api import LatticesError, job, verb
from lattices.core.api.models import RARE
from lattices.core.desktop import keys as names
from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.domains.computer.choosing import choose_from
from lattices.core.domains.computer.documents import document_of, into_cells, into_paragraphs, sheet_of
from lattices.core.domains.computer.operator import Acted, Operator
from lattices.core.domains.computer.pressing import aimed, require_enabled, require_unblocked
from lattices.core.domains.computer.settling import ECHO_PATIENCE, PATIENCE, Outcome, settling
from lattices.core.domains.computer.spots import Found, Spot, Where, find
from lattices.core.domains.computer.views import Site, View, Views
from lattices.core.host.patience import Patience

if TYPE_CHECKING:
    from lattices.core.desktop.atspi.controls import Content
    from lattices.core.desktop.atspi.element import Element

MOST_CHARACTERS = 100_000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_BETWEEN_KEYS = 0.004
_BETWEEN_LOOKS = 0.03
_CTRL = names.MODIFIERS["ctrl"]


class Typed(Acted, kw_only=True):
    """`verified` means that the text was read back. If not, `evidence` is what was read, or it is `unreadable`."""

    verified: bool
    evidence: str | None = None
    unreadable: bool = False

    def __str__(self) -> str:
        doubt = "" if self.verified else f"\nNot verified. {self.evidence or 'The text could not be read back.'}"
        return super().__str__() + doubt


@job
async def do_type(views: Views, site: Site, spot: Spot, text: str, replace: bool, as_keys: bool) -> Outcome:
    from lattices.core.desktop.atspi import controls

    async with views.open(site) as view:
        found = await find(view, spot, to_type=True) if spot.given else await at_focus(view)
        require_enabled(found)
        if found.via in ("accessibility", "focus"):
            await require_unblocked(view)
        if not (view.tree and (element := found.element)):
            return await _type_keys(view, found, text, replace)
        if element.role == "slider" or (element.role == "spinbutton" and replace and _number(text) is not None):
            return await _set_number(view, found, element, text)
        if element.role == "combobox" and not element.states & v.EDITABLE:
            fields = (each for each in await view.tree.inside([element]) if each.states & v.EDITABLE)
            if not (field := next(fields, None)):
                return await choose_from(view, found, text)
            found.element = element = field
        if not element.states & v.EDITABLE and element.role != "terminal":
            raise LatticesError("not_editable", f"{found} takes no text.", "Name a field, or use computer.press.")
        if sheet := sheet_of(element):
            return await into_cells(view, found, sheet, text)
        if not as_keys and view.tree.mirror.toolkit.office and (document := document_of(element)):
            return await into_paragraphs(view, found, document, text, replace)
        means_keys = as_keys or (not element.states & v.MULTI_LINE and re.search("[\n\t]", text))
        if means_keys or not await controls.takes_text(view.tree.mirror, element):
            return await _type_keys(view, found, text, replace)
        outcome = Outcome.on(view, found, "action")
        before = await controls.content(view.tree.mirror, element)
        before = before._replace(start=0, end=before.length) if replace else before
        async with settling(view, outcome, modest=True):
            await controls.put_text(view.tree.mirror, element, text, before.start, before.end)
            await _read_back(view, element, before, text, outcome)
        return outcome


async def at_focus(view: View) -> Found:
    """The field with the focus. A window in the background has none, and then its only field is meant."""
    patience, trusting = _patience_for_focus(view), True
    while view.tree:
        began = time.monotonic()
        look = await view.look(trusting=trusting)
        fields = [each for each in look.nodes if look.behind[each.ref].states & v.EDITABLE or each.role == "terminal"]
        focused = [each for each in look.nodes[1:] if "focused" in each.states and each.role != "tab"]
        meant = [each for each in fields if each in focused] or ([] if focused else fields)
        # A sheet has the focus together with its cell, and with the text that is being edited there.
        if len(meant) == 1 or (meant and focused and view.tree.mirror.toolkit.office):
            return Found("accessibility", meant[-1], look.behind[meant[-1].ref])
        if focused or not fields or not (patience and patience.allow_for(time.monotonic() - began)):
            break
        # Qt does not always tell that the focus has come.
        await view.tree.mirror.pulse.after(look.events, time.monotonic() + _BETWEEN_LOOKS)
        trusting = False
    return Found("focus")


def _patience_for_focus(view: View) -> Patience | None:
    """When a dialog closes, the focus takes a moment to come back through the window manager to a field."""
    if not view.site.attention:  # all that is left otherwise is to refuse
        return Patience(ECHO_PATIENCE, view.window.pid)
    return Patience(PATIENCE, view.window.pid, most_extra=ECHO_PATIENCE) if view.site.hands else None


async def _type_keys(view: View, found: Found, text: str, replace: bool) -> Outcome:
    from lattices.core.desktop.atspi import controls

    hands, outcome = await view.hands("type with the keyboard"), Outcome.on(view, found, "keys")
    if found.via != "focus":
        await _give_focus(view, found)
    if view.tree and not found.element:
        await view.look()
        element = (await at_focus(view)).element
        found.element = element if element and element.states & v.FOCUSED else None
    before = await controls.content(view.tree.mirror, found.element) if view.tree and found.element else None
    if replace and not (before and found.element and found.element.states & v.EDITABLE):
        hint = "Clear it with computer.press, then type."
        raise LatticesError("not_editable", "There is no field here whose text could be replaced.", hint)
    clearing = [[_CTRL, ord("a")], *([] if text else names.chords("backspace"))] if replace else []
    # In a field of one line, Enter or Tab may send the text off, so it is read back before them.
    one_line = before and found.element and not found.element.states & v.MULTI_LINE
    kept = re.split("[\n\t]", text)[0] if one_line else text
    async with settling(view, outcome, modest=not text.endswith("\n")):
        await view.send_keys(hands, [*clearing, *([names.keysym_of(each)] for each in kept)])
        if before and found.element:
            before = before._replace(start=0, end=before.length) if replace else before
            await _read_back(view, found.element, before, kept, outcome)
        if kept != text and not outcome.evidence:
            await hands.press(view.window, [[names.keysym_of(each)] for each in text[len(kept) :]])
    if before and (text[len(kept) :].strip() or ("\t" in text and not outcome.verified)):
        # What followed Tab or Enter went to another field, as a password does after a name.
        outcome.verified, outcome.unreadable, outcome.secret = False, not outcome.evidence, True
    if not before:
        # Nothing says what kind of field this was, so the text is treated as a secret unless it shows.
        squeezed = re.sub(r'\s|" box=\S+\n\+ \[e\d+] text "', "", outcome.changed)
        outcome.verified = bool(text.strip()) and "".join(text.split()) in squeezed
        outcome.unreadable = outcome.secret = not outcome.verified
    return outcome


async def _give_focus(view: View, found: Found) -> None:
    from lattices.core.desktop.atspi import controls

    element, mirror = found.element, view.tree.mirror if view.tree else None
    if element and element.states & v.FOCUSED:
        return
    if not (element and mirror and await controls.focus(mirror, element)):
        hands, point = await aimed(view, found, "type with the keyboard")
        await hands.move(point)
        await hands.click("left", 1)
    if element and mirror:
        patience = Patience(ECHO_PATIENCE, view.window.pid)
        while True:
            events = mirror.pulse.count
            await mirror.fetch([element])
            if element.states & v.FOCUSED or not await patience.after(mirror.pulse, events):
                break
        if not element.states & v.FOCUSED and mirror.toolkit.says_showing:
            raise LatticesError("focus_lost", f"{found} would not take the focus.", "Nothing was typed. Look again.")


async def _read_back(view: View, element: "Element", before: "Content", text: str, outcome: Outcome) -> None:
    """Wait for as long as the field keeps changing, until it holds the text."""
    from lattices.core.desktop.atspi import controls

    assert view.tree
    mirror, longest = view.tree.mirror, time.monotonic() + 30
    now, patience = before, Patience(ECHO_PATIENCE, view.window.pid)
    while True:
        events, was, now = mirror.pulse.count, now, await controls.content(mirror, element)
        outcome.verified = _holds(before, now, text, element.role == "password") or (
            element.role == "terminal" and now.text.count(text.strip()) > before.text.count(text.strip())
        )
        if now != was and time.monotonic() < longest:
            patience = Patience(ECHO_PATIENCE, view.window.pid)
        if outcome.verified or not await patience.after(mirror.pulse, events):
            break
        await mirror.pulse.still(_BETWEEN_KEYS, patience.deadline)
    if mirror.toolkit.tells_passwords:
        await mirror.fetch([element])  # while it was empty, it could not be told from a plain field
    outcome.secret = element.role == "password"
    if outcome.verified:
        return
    # Enter may have sent the text off and emptied the field, and a terminal need not echo.
    if outcome.input == "keys" and ("\n" in text or element.role == "terminal"):
        outcome.unreadable = outcome.secret = True
    elif now.text == before.text and now.length == before.length:
        raise LatticesError(
            "not_typed", f"{outcome.element or 'The field'} did not take the text.", "See what it takes."
        )
    else:
        outcome.evidence = f"It holds {now.length} characters" + ("." if outcome.secret else f": {now.text[-300:]!r}.")


def _holds(before: "Content", now: "Content", text: str, secret: bool) -> bool:
    added = now.length - before.length + before.end - before.start
    right_size = added in (len(text), len(text.encode("utf-16-le")) // 2)
    return right_size and (secret or text in now.text)


def _number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None


async def _set_number(view: View, found: Found, element: "Element", text: str) -> Outcome:
    from lattices.core.desktop.atspi import controls

    assert view.tree
    if (number := _number(text)) is None:
        raise LatticesError("invalid_params", f"{found} takes a number.", "Give one as text.")
    async with settling(view, outcome := Outcome.on(view, found, "action")):
        await controls.set_number(view.tree.mirror, element, number)
    outcome.verified = _number(element.value) == number
    outcome.evidence = None if outcome.verified else f"It is at {element.value}."
    return outcome


@verb("computer.type", changes=True, backend="action", positional=("text",))
async def type_text(
    operator: Operator,
    where: Where,
    text: Annotated[str, msgspec.Meta(max_length=MOST_CHARACTERS)],
    replace: bool = False,
    as_keys: Annotated[bool, RARE] = False,
) -> Typed:
    """Type text into a field, or at the window's focus, and have it read back. Also sets sliders.

    text: Any text.
    replace: Replace what it holds.
    as_keys: Send key events.

    $ lattices computer type "Dear Ada," --app mousepad
    $ lattices computer type notes.txt --label Name --replace --title "Save As"
    """
    text = text.replace("\r\n", "\n")
    if _CONTROL.search(text) or not (text or replace):
        problem = "The text holds a control character." if text else "The text is empty."
        raise LatticesError("invalid_params", problem, "Send keys with computer.press; clear a field with replace.")
    params = {"text": text, "replace": replace or None, "asKeys": as_keys or None}
    acted, outcome = await operator.act(
        where.spot, params, lambda site: operator.action.run(do_type, site, where.spot, text, replace, as_keys)
    )
    read_back = {"evidence": outcome.evidence, "unreadable": outcome.unreadable}
    return Typed(**msgspec.structs.asdict(acted), verified=bool(outcome.verified), **read_back)  # type: ignore[arg-type]
