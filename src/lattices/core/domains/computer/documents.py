"""In Action: entering text in an office suite, whose documents are not fields."""

import re
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from lattices.core.api import LatticesError
from lattices.core.desktop import keys as names
from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.domains.computer.settling import ECHO_PATIENCE, Outcome, settling
from lattices.core.domains.computer.spots import Found
from lattices.core.domains.computer.views import View
from lattices.core.host.patience import Patience

if TYPE_CHECKING:
    from lattices.core.desktop.atspi.element import Element
    from lattices.core.desktop.atspi.sheets import Place, Sheet

_MOST_EVIDENCE = 10
_DELETE, _SELECT_ALL = names.chords("delete ctrl+a")


def sheet_of(element: "Element") -> "Sheet | None":
    """The sheet that an element is, is a cell of, or shows."""
    return element.sheet or next((each.sheet for each in element.children if each.sheet), None)


def document_of(element: "Element") -> "Element | None":
    """The word processor's document that an element is, or is a paragraph of."""
    return next((each for each in element.lineage() if each.number == v.TEXT_DOCUMENT and not each.web), None)


async def into_cells(view: View, found: Found, sheet: "Sheet", text: str) -> Outcome:
    """Fill cells from this one on: a tab leads to the next column, and a line break to the next row."""
    from lattices.core.desktop.atspi.sheets import Place

    hands, outcome = await view.hands("type with the keyboard"), Outcome.on(view, found, "keys")
    cell = found.element if found.element and found.element.role == "cell" else sheet.cursor
    if not (cell and (start := Place.named(cell.name))):
        raise LatticesError("not_editable", "The sheet's cursor is out of view.", "Name a cell by its address, as B2.")
    if sheet.editing:
        await hands.press(view.window, [[names.RETURN]])
        await hands.catch_up(view.window)
    if not text:
        async with settling(view, outcome):
            await sheet.move_cursor(start)
            await hands.press(view.window, [_DELETE])
        outcome.verified = not cell.value
        return outcome
    rows = [line.split("\t") for line in text.split("\n")]
    wanted = {
        Place(start.row + down, start.column + across): entry
        for down, row in enumerate(rows)
        for across, entry in enumerate(row)
        if entry
    }
    corner = Place(start.row + len(rows) - 1, start.column + max(map(len, rows)) - 1)
    if not await sheet.texts([corner]):
        raise LatticesError("invalid_params", f"The text would reach {corner}, off the sheet.", "Nothing was typed.")
    async with settling(view, outcome, modest=True):
        for down, row in enumerate(rows):
            await sheet.move_cursor(Place(start.row + down, start.column))
            if any(row):
                await hands.press(view.window, _keys_of(row))
                await hands.catch_up(view.window)
        await sheet.move_cursor(Place(start.row + len(rows) - 1, start.column + len(rows[-1]) - 1))
        amiss = await _until_right(view, lambda: _amiss(sheet, wanted))
    outcome.verified, outcome.evidence = not amiss, amiss or None
    return outcome


def _keys_of(row: list[str]) -> list[list[int]]:
    """Delete drops what the app has offered to complete an entry with."""
    typed = ([*([names.keysym_of(each)] for each in entry), _DELETE] if entry else [] for entry in row)
    return [chord for entry in typed for chord in (*entry, [names.TAB])]


async def _amiss(sheet: "Sheet", wanted: dict["Place", str]) -> str:
    """The cells that do not hold what they were given. Of a formula, only its result can be read."""
    texts = await sheet.texts(list(wanted))
    numbers = dict(zip(texts, await sheet.numbers(list(texts)), strict=True))

    def holds(place: "Place", entry: str) -> bool:
        if entry.startswith("="):
            return bool(texts.get(place)) and not re.match("#|Err:", texts[place])
        return texts.get(place) == entry.removeprefix("'") or (
            bool(texts.get(place) and re.fullmatch(r"-?\d+(\.\d+)?", entry)) and numbers[place] == float(entry)
        )

    wrong = [place for place, entry in wanted.items() if not holds(place, entry)]
    return " ".join(f"{place} shows {texts.get(place, '')[:60]!r}." for place in wrong[:_MOST_EVIDENCE])


async def into_paragraphs(view: View, found: Found, document: "Element", text: str, replace: bool) -> Outcome:
    """Insert text, which unlike keys is not autocorrected. A line break starts a new paragraph."""
    from lattices.core.desktop.atspi import controls

    assert view.tree and found.element
    mirror, outcome, paragraph = view.tree.mirror, Outcome.on(view, found, "action"), found.element
    whole, wanted = replace and paragraph is document, text.replace("\n", "")

    async def lacking() -> str:
        read = await controls.text_from(mirror, paragraph, start + len(wanted))
        if not read:  # the view has followed the caret, and the first paragraph is gone
            last = _meant(found, await _paragraphs(view, document))
            read = await controls.text_from(mirror, last, len(last.value) + len(wanted), back=True)
        return "" if wanted in read.replace("\n", "") else f"The text there ends {read[-300:]!r}."

    async with settling(view, outcome, modest=True):
        if whole or (not replace and await controls.selected_across(mirror, await _paragraphs(view, document))):
            outcome.input, paragraph = "keys", document
            await _delete(view, document, whole=whole)
        paragraph = _meant(found, [each for each in await _paragraphs(view, document) if paragraph in each.lineage()])
        before = await controls.content(mirror, paragraph)
        start, end = (0, before.length) if replace else (before.start, before.end)
        await controls.put_paragraphs(mirror, paragraph, text, start, end)
        amiss = await _until_right(view, lacking)
    outcome.verified, outcome.evidence = not amiss, amiss or None
    return outcome


async def _delete(view: View, document: "Element", *, whole: bool) -> None:
    """All of a document, or else what is selected in it."""
    from lattices.core.desktop.atspi import controls

    assert view.tree
    mirror, hands = view.tree.mirror, await view.hands("delete several paragraphs")

    async def left() -> str:
        paragraphs = await _paragraphs(view, document)
        stays = any(each.value for each in paragraphs) if whole else await controls.selected_across(mirror, paragraphs)
        return "Not all of the old text could be deleted, so none was typed." if stays else ""

    await controls.focus(mirror, document)
    await hands.press(view.window, [_SELECT_ALL, _DELETE] if whole else [_DELETE])
    await hands.catch_up(view.window)
    if problem := await _until_right(view, left):
        raise LatticesError("not_typed", problem, "See what is left; ctrl+z brings back the rest.")


def _meant(found: Found, paragraphs: list["Element"]) -> "Element":
    if not paragraphs:
        raise LatticesError("not_editable", f"{found} takes no text.", "Name a paragraph.")
    return next((each for each in paragraphs if each.states & v.FOCUSED), paragraphs[-1])


async def _paragraphs(view: View, document: "Element") -> list["Element"]:
    assert view.tree
    view.tree.mirror.doubt([document])
    return [each for each in await view.tree.inside([document]) if each.role in v.PARAGRAPHS]


async def _until_right(view: View, what_is_amiss: Callable[[], Awaitable[str]]) -> str:
    assert view.tree
    pulse, patience = view.tree.mirror.pulse, Patience(ECHO_PATIENCE, view.window.pid)
    while True:
        events, amiss = pulse.count, await what_is_amiss()
        if not amiss or time.monotonic() > patience.deadline or not await patience.after(pulse, events):
            return amiss
