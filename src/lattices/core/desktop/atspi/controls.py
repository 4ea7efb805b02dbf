"""Working an element through its app, which needs neither the pointer nor the focus."""

from typing import NamedTuple

from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.desktop.atspi.bus import Bus, get, method, put
from lattices.core.desktop.atspi.element import Element
from lattices.core.desktop.atspi.mirror import LONGEST_TEXT, Mirror
from lattices.core.desktop.atspi.sheets import Place

_CLICKS = ("click", "press", "toggle", "jump", "open", "showmenu", "check", "uncheck", "select", "dodefault")
_MOST_ACTIONS = 30
_MOST_PARAGRAPHS = 5000
_FLOWS_TO, _FLOWS_FROM = 10, 11


class Refused(Exception):
    """The app offers no way to do it, and has done nothing."""


class Content(NamedTuple):
    """A field's text (of a long one, the part around the caret), and what typing would replace."""

    text: str
    length: int
    start: int
    end: int


async def actions(mirror: Mirror, element: Element) -> list[str]:
    (count,) = await mirror.ask(get(element.address, "Action.NActions"))
    asked = (method(element.address, "Action.GetName", "i", index) for index in range(min(count or 0, _MOST_ACTIONS)))
    return [name or "" for name in await mirror.ask(*asked)]


def click_among(element: Element, names: list[str]) -> int | None:
    """The action that does what a click does. For a native field or cell, `activate` is Enter or a double click."""
    folded = [name.lower() for name in names]
    wanted: tuple[str, ...]
    wanted = (*_CLICKS, "activate", "clickancestor") if element.web or element.role == "link" else _CLICKS
    if element.role in ("cell", "listitem", "treeitem") and not element.web:
        # In a list that has popped up, a row that is only selected is not yet chosen.
        wanted = ("activate",) if any(each.number == v.POPUP for each in element.lineage()) else ()
    return next((folded.index(name) for name in wanted if name in folded), None)


async def perform(mirror: Mirror, element: Element, action: int) -> None:
    """Start an action. Its reply is not awaited: Qt sends it only when a dialog that the action opened has closed."""
    request = method(element.address, "Action.DoAction", "i", action)
    if mirror.toolkit.blocks_connection:
        (address,) = await mirror.ask(method(mirror.root.address, "Application.GetApplicationBusAddress"))
        if address and (private := await Bus.open(address, passes_files=True)):
            await private.ask_last(mirror.title, request, mirror.pid)
            return
    mirror.bus.tell(request)


async def select(mirror: Mirror, element: Element) -> None:
    """Make a tab, row, cell or item the chosen one."""
    if element.sheet and (place := Place.named(element.name)) and await element.sheet.move_cursor(place):
        return
    if not (parent := element.parent) or element not in parent.children:
        raise Refused
    index = parent.children.index(element)
    if parent.role == "table":
        (row,) = await mirror.ask(method(parent.address, "Table.GetRowAtIndex", "i", index))
        request = method(parent.address, "Table.AddRowSelection", "i", -1 if row is None else row)
    else:
        request = method(parent.address, "Selection.SelectChild", "i", index)
    if not (await mirror.ask(request))[0]:
        raise Refused


async def focus(mirror: Mirror, element: Element) -> bool:
    """Some toolkits also raise the window."""
    (done,) = await mirror.ask(method(element.address, "Component.GrabFocus"))
    return bool(done)


async def set_number(mirror: Mirror, element: Element, number: float) -> None:
    await mirror.ask(put(element.address, "Value.CurrentValue", "d", number))


async def content(mirror: Mirror, element: Element) -> Content:
    address = element.address
    length, caret, selections = await mirror.ask(
        get(address, "Text.CharacterCount"), get(address, "Text.CaretOffset"), method(address, "Text.GetNSelections")
    )
    length = length or 0
    caret = length if caret is None or caret < 0 else caret
    part = max(0, caret - LONGEST_TEXT), min(length, caret + LONGEST_TEXT)
    text, *selected = await mirror.ask(
        method(address, "Text.GetText", "ii", *(part if element.role != "password" else (0, 0))),
        *([method(address, "Text.GetSelection", "i", 0)] if selections else []),
    )
    start, end = sorted(selected[0]) if selected and selected[0] and len(set(selected[0])) == 2 else (caret, caret)
    return Content((text or "") if element.role != "password" else "", length, start, end)


async def takes_text(mirror: Mirror, element: Element) -> bool:
    if not element.states & v.EDITABLE:
        return False
    (interfaces,) = await mirror.ask(method(element.address, "Accessible.GetInterfaces"))
    return "org.a11y.atspi.EditableText" in (interfaces or ())


async def put_text(mirror: Mirror, element: Element, text: str, start: int, end: int) -> None:
    """Replace a range, and leave the caret after the new text."""
    address, units = element.address, len(text.encode("utf-16-le")) // 2
    size, span = (units, units) if mirror.toolkit.counts_utf16 else (len(text.encode()), len(text))
    if end > start:
        await mirror.ask(method(address, "EditableText.DeleteText", "ii", start, end))
    await mirror.ask(
        method(address, "EditableText.InsertText", "isi", start, text, size),
        method(address, "Text.SetCaretOffset", "i", start + span),
    )


async def put_paragraphs(mirror: Mirror, paragraph: Element, text: str, start: int, end: int) -> None:
    """The same in LibreOffice Writer, where a carriage return ends a paragraph and the text pushes the caret on."""
    address = paragraph.address
    await mirror.ask(
        method(address, "Text.SetCaretOffset", "i", start),
        *([method(address, "EditableText.DeleteText", "ii", start, end)] if end > start else []),
        method(address, "EditableText.InsertText", "isi", start, text.replace("\n", "\r"), len(text.encode())),
    )


async def text_from(mirror: Mirror, paragraph: Element, length: int, *, back: bool = False) -> str:
    """A paragraph's text with that of those after or before it, in view or not, up to a length."""
    address, texts, flow = paragraph.address, list[str](), _FLOWS_FROM if back else _FLOWS_TO
    for _ in range(_MOST_PARAGRAPHS):
        asked = method(address, "Text.GetText", "ii", 0, -1), method(address, "Accessible.GetRelationSet")
        text, relations = await mirror.ask(*asked)
        texts.append(text or "")
        length -= len(texts[-1])
        following = [targets[0] for kind, targets in relations or () if kind == flow and targets]
        if length <= 0 or not following:
            break
        address = following[0]
    return "".join(reversed(texts) if back else texts)


async def selected_across(mirror: Mirror, paragraphs: list[Element]) -> bool:
    counts = await mirror.ask(*(method(each.address, "Text.GetNSelections") for each in paragraphs))
    return sum(map(bool, counts)) > 1
