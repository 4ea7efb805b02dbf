"""Filling fields, pressing keys and answering dialogs."""

import asyncio
import contextlib
import itertools
from collections.abc import Iterable
from typing import Literal

import msgspec

from lattices.core.api import LatticesError, job
from lattices.core.browser import elements, keys
from lattices.core.browser.act import Account, Act, Patience, acting
from lattices.core.browser.devtools import Json, ProtocolError
from lattices.core.browser.elements import Spot
from lattices.core.browser.pointer import Press, press_on
from lattices.core.browser.sessions import Visit
from lattices.core.browser.worlds import Element

_TRUTHS = dict.fromkeys(("true", "on", "yes", "1", "checked"), True)
_TRUTHS |= dict.fromkeys(("false", "off", "no", "0", "unchecked", ""), False)


class Entry(msgspec.Struct):
    spot: Spot
    values: list[str]
    #: The values are paths that the daemon has allowed.
    upload: bool = False


class _Field(msgspec.Struct):
    number: str
    kind: Literal["text", "password", "picked", "checked", "unchecked", "file", "menu", "other"]
    line: str
    label: str
    #: It is in view and, if it takes text, has the focus with its text selected.
    ready: bool


@job
async def fill(visit: Visit, entries: list[Entry], submit: bool, patience: Patience) -> Account:
    fields: set[Element] = set()
    submitted: list[bool | None] = []
    async with acting(visit, patience) as act:
        for done, entry in enumerate(entries):
            try:
                element, values = await _fill(act, entry)
            except LatticesError as error:
                before = f"Field {done + 1} of {len(entries)}, with {done} filled: " * (len(entries) > 1)
                raise LatticesError(error.code, before + error.message, error.hint, error.candidates) from None
            element.world.tell_soon("expectValue", element.number, values)
            fields.add(element)
        if submit:  # which may empty the fields or take them away, so they are read back first
            for world in {each.world for each in fields}:
                with contextlib.suppress(ProtocolError):
                    submitted += await world.ask(list[bool | None], "filledFields")
            await _strike(act, keys.of_chords("enter"))
    act.account.acted.verified = _verdict(submitted if submit else act.filled, len(fields))
    return act.account


def _verdict(held: list[bool | None], count: int) -> bool | None:
    """None when some field could not be read back, because the page has replaced or left it."""
    if False in held:
        return False
    return True if held.count(True) == count > 0 else None


async def _inspect(act: Act, spot: Spot) -> tuple[Element, _Field]:
    world, number = await elements.find(act.tab, spot, elements.is_field)
    field = await world.ask(_Field, "inspect", number, {"isTop": world.frame == act.tab.target, "first": not act.begun})
    act.account.labels[world.ref(number)] = field.label
    field.line = world.spelt(field.line)
    return Element(world, field.number), field


async def _fill(act: Act, entry: Entry) -> tuple[Element, list[str]]:
    """The field, and what it should now hold."""
    element, field = await elements.patiently(act.tab, lambda: _inspect(act, entry.spot))
    values = entry.values
    if entry.upload:
        await _upload(act, element, values, direct=field.kind == "file")
    elif field.kind == "file":
        raise LatticesError("not_editable", f"{field.line} takes no value.", "Give it `files`.")
    elif field.kind == "other":
        raise LatticesError("not_editable", f"{field.line} takes no value.", "Name a field, or use browser.click.")
    elif field.kind == "picked":
        await _reach(act, element, field)
        await element.world.do("pick", element.number, values)
    elif len(values) != 1:
        raise LatticesError("invalid_params", f"{field.line} takes one value.", "Give a text, not a list.")
    elif field.kind in ("checked", "unchecked"):
        values = [str(await _check(act, element, values[0], is_checked=field.kind == "checked")).lower()]
    elif field.kind == "menu":
        await _choose(act, element, values[0])
    else:
        await _replace_text(act, element, field, values[0])
    return element, values


async def _replace_text(act: Act, element: Element, field: _Field, text: str) -> None:
    if field.kind == "password":
        act.account.secret = True
        act.tab.family.secrets.add(text)
    await _reach(act, element, field)
    if not field.ready:
        await element.world.do("selectContent", element.number)
    await (act.tab.wire.send("Input.insertText", text=text) if text else _strike(act, keys.of_chords("delete")))


async def _reach(act: Act, element: Element, field: _Field) -> None:
    if field.ready:
        await act.begin(done_in_top=True)
    else:
        await elements.patiently(act.tab, lambda: act.aim(element))


def _spot(element: Element) -> Spot:
    return Spot(element.world.ref(element.number))


def truth_of(value: str) -> bool:
    if value.lower() not in _TRUTHS:
        raise LatticesError(
            "invalid_params", "A checkbox, a radio button or a switch is on or off.", "Give true or false."
        )
    return _TRUTHS[value.lower()]


async def _check(act: Act, element: Element, value: str, *, is_checked: bool) -> bool:
    wanted = truth_of(value)
    await act.begin()
    if wanted != is_checked:
        await press_on(act, _spot(element), Press())
    return wanted


async def _choose(act: Act, menu: Element, option: str) -> None:
    """A list that the page draws itself: open it, and press the option."""
    await press_on(act, _spot(menu), Press())
    await act.since.rest()
    chosen = await elements.patiently(
        act.tab, lambda: elements.find(act.tab, Spot(label=option), lambda node: node.role == "option")
    )
    await press_on(act, _spot(chosen), Press())


async def _upload(act: Act, element: Element, paths: list[str], *, direct: bool) -> None:
    """A file input gets the files at once. Anything else is pressed, and must open a file chooser."""
    tab, wire = act.tab, element.world.wire
    await act.begin()
    if direct:
        await element.world.do("takesFiles", element.number, len(paths))
        node = await element.world.backend_node(element.number)
    else:
        tab.chooser = None
        await wire.send("Page.setInterceptFileChooserDialog", enabled=True)
        try:
            await press_on(act, _spot(element), Press())
            await tab.until(lambda: tab.chooser, 2)
        finally:
            wire.send("Page.setInterceptFileChooserDialog", enabled=False)
        if not tab.chooser:
            raise LatticesError("not_editable", "Pressing that opened no file chooser.", "Name the file input.")
        wire, chosen = tab.chooser
        if chosen is None:
            message = "The page asks for files with showOpenFilePicker, which cannot be answered."
            raise LatticesError("unsupported", message, "Look for a file input, or another way to give it the file.")
        node = chosen
    await wire.send("DOM.setFileInputFiles", files=paths, backendNodeId=node)


async def _strike(act: Act, events: Iterable[Json]) -> None:
    await asyncio.gather(*(act.tab.wire.send("Input.dispatchKeyEvent", **each) for each in events))


@job
async def press(visit: Visit, spot: Spot, text: str, chords: str) -> Account:
    events = [*keys.of_text(text), *keys.of_chords(chords)]
    async with acting(visit, Patience()) as act:
        if spot:
            element, _ = await act.reach(spot)
            await element.world.do("focus", element.number)
        await act.begin()
        # Keys may move the focus into a password field on their way, so a page that has one keeps them all secret.
        act.account.secret = await _learn_passwords(act)
        # A password is learnt before an Enter can send it away in an address.
        for _, run in itertools.groupby(events, lambda event: act.account.secret and event.get("key") == "Enter"):
            await _strike(act, run)
            if act.account.secret:
                await _learn_passwords(act)
    return act.account


async def _learn_passwords(act: Act) -> bool:
    """Keep what the page's password fields hold out of addresses and logs. False when it has none."""
    found: list[str] = []
    for world in act.tab.frames.all():
        with contextlib.suppress(ProtocolError):
            found += await world.ask(list[str], "passwordValues")
    for each in found:
        act.tab.family.secrets.add(each)
    return bool(found)


@job
async def answer(visit: Visit, accept: bool, text: str | None) -> Account:
    async with acting(visit, Patience(), answering=True) as act:
        tab = act.tab
        if not (dialog := tab.dialog):
            raise LatticesError("no_dialog", "No dialog is open.", "An alert needs no answer. Go on with the page.")
        act.begun = True
        tab.dialog = None
        act.since.asked_to_go -= dialog.type == "beforeunload" and accept
        with contextlib.suppress(ProtocolError):
            said = tab.offered_answer if text is None else text
            await tab.wire.send("Page.handleJavaScriptDialog", accept=accept, promptText=said)
    return act.account
