"""Acting on a page. Each act is a step of the caller's run, and returns what changed."""

import re
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

import msgspec

from lattices.core.api import LatticesError, PathText, verb
from lattices.core.api.batches import Batch, Played, Steps
from lattices.core.api.models import RARE
from lattices.core.api.router import Router
from lattices.core.browser import forms, keys, looking, pointer
from lattices.core.browser.act import Account, PageActed, Patience
from lattices.core.browser.elements import Spot
from lattices.core.browser.forms import Entry
from lattices.core.browser.loading import Settle
from lattices.core.browser.pointer import Button, Direction, Place, Press
from lattices.core.domains.browser.access import REF, Element, Milliseconds, Page, Words, unclear
from lattices.core.domains.browser.users import EitherPage

Value = str | bool | int | float | list[str]
MOST_FIELDS = 200
_STEPS = "open click fill press hover drag scroll dialog snapshot read evaluate screenshot tabs close resize pdf"


async def _traced(page: Page, spot: Spot, params: dict[str, Any], act: Callable[[], Awaitable[Account]]) -> PageActed:
    page.caller.folder = str(page.folder())

    async def picture(path: object) -> None:
        await page.run(looking.screenshot, Spot(), None, False, str(path))

    named = {name: value for name, value in (msgspec.structs.asdict(spot) | params).items() if value is not None}
    async with page.runs.step(page.call, named, picture=picture) as step:
        secret = True  # until the act says otherwise, since one that fails may not know what its field was
        try:
            account = await act()
            secret = account.secret
        finally:
            step.withhold(*("value", "fields", "text", "keys") * secret)
        if label := account.labels.get(spot.ref or ""):
            step.params |= {"ref": None, "label": label}
        return account.acted


def _place(spot: Spot, x: float | None, y: float | None) -> Place:
    if spot and x is None and y is None:
        return spot
    if not spot and x is not None and y is not None:
        return x, y
    raise unclear("Give a ref, a label or a selector; or x and y.")


def _spot_named(name: str) -> Spot:
    if re.fullmatch(REF, name):
        return Spot(ref=name)
    return Spot(selector=name.removeprefix("css=")) if name.startswith("css=") else Spot(label=name)


@verb("browser.click", changes=True, backend="action", positional=("ref|label",))
async def click(
    page: EitherPage,
    on: Element,
    x: float | None = None,
    y: float | None = None,
    button: Button | None = None,
    count: Annotated[int, msgspec.Meta(ge=1, le=3)] = 1,
    modifiers: list[str] | None = None,
    settle: Annotated[Settle, RARE] | None = None,
    wait_for_selector: Annotated[Words, RARE] | None = None,
    wait_ms: Milliseconds = 10_000,
) -> PageActed:
    """Click by ref, label (its text) or CSS selector. Every act waits for the page and returns what changed.

    x: Instead of an element, in viewport pixels.
    y: With x.
    button: Left by default.
    count: 2 for a double click.
    modifiers: Keys to hold, such as ctrl.
    settle: What to wait for afterwards, in place of the page coming to rest.
    wait_for_selector: Afterwards, also wait for this element.
    wait_ms: The longest to wait for the element and the page.

    $ lattices browser click e12
    $ lattices browser click "Sign in"
    """
    place, press = _place(on.spot, x, y), Press(button or "left", count, keys.modifier_bits(modifiers or []))
    if page.users:
        return await page.users.click(place, press, modifiers or [])
    patience = Patience(wait_ms, settle, wait_for_selector)
    params = {"x": x, "y": y, "button": button, "count": count if count > 1 else None, "modifiers": modifiers}
    return await _traced(page, on.spot, params, lambda: page.run(pointer.click, place, press, patience))


@verb("browser.fill", changes=True, backend="action", positional=("ref|label", "value"))
async def fill(
    page: EitherPage,
    on: Element,
    value: Value | None = None,
    fields: Annotated[dict[str, Any], msgspec.Meta(min_length=1, max_length=MOST_FIELDS)] | None = None,
    files: list[PathText] | None = None,
    submit: bool = False,
    settle: Annotated[Settle, RARE] | None = None,
    wait_for_selector: Annotated[Words, RARE] | None = None,
    wait_ms: Milliseconds = 10_000,
) -> PageActed:
    """Set a field, editor, select or checkbox, or upload files.

    fields: Several at once: {ref or label: value}.
    submit: Then press Enter.
    value: Text, an option's label, or true or false.
    files: To upload.
    settle: What to wait for afterwards, in place of the page coming to rest.
    wait_for_selector: Afterwards, also wait for this element.
    wait_ms: The longest to wait for the element and the page.

    $ lattices browser fill Email ada@example.com
    $ lattices browser fill --fields '{"Name": "Ada", "Country": "Chile", "Subscribe": true}' --submit
    $ lattices browser fill Attachment --files report.pdf
    """
    if sum(each is not None for each in (value, fields, files)) != 1 or bool(on.spot) == bool(fields):
        raise unclear("Give an element and its value or files, or else fields.")
    if files is not None:
        entries = [Entry(on.spot, [page.uploadable(each) for each in files], upload=True)]
    else:
        named = [(_spot_named(name), each) for name, each in fields.items()] if fields else [(on.spot, value)]
        entries = [Entry(spot, _texts(each)) for spot, each in named]
    if page.users:
        return await page.users.fill(entries, submit=submit)
    patience = Patience(wait_ms, settle, wait_for_selector)
    params = {"value": value, "fields": fields, "files": files, "submit": submit or None}
    return await _traced(page, on.spot, params, lambda: page.run(forms.fill, entries, submit, patience))


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str | int | float) for each in values):
        raise LatticesError("invalid_params", "A field's value is a text, a number, a boolean or a list.", "Mend it.")
    return [each if isinstance(each, str) else str(each).lower() for each in values]


@verb("browser.press", changes=True, backend="action", positional=("keys",))
async def press(page: EitherPage, on: Element, keys: Words | None = None, text: Words | None = None) -> PageActed:
    """Type text key by key, then press keys such as "ctrl+a enter", at the focus or an element.

    keys: Chords, separated by spaces.
    text: Typed first.

    $ lattices browser press escape
    $ lattices browser press --label Search --text lattice --keys "down enter"
    """
    if not (keys or text):
        raise unclear("Give keys or text.")
    if page.users:
        return await page.users.press(on.spot, text, keys)
    return await _traced(
        page, on.spot, {"keys": keys, "text": text}, lambda: page.run(forms.press, on.spot, text or "", keys or "")
    )


@verb("browser.hover", changes=True, backend="action", positional=("ref|label",))
async def hover(page: Page, on: Element) -> PageActed:
    """Move the pointer onto an element.

    $ lattices browser hover Account
    """
    place = _place(on.spot, None, None)
    return await _traced(page, on.spot, {}, lambda: page.run(pointer.hover, place))


@verb("browser.drag", changes=True, backend="action", positional=("source", "to"))
async def drag(page: Page, source: Words, to: Words) -> PageActed:
    """Drag and drop. Each end is a ref, a label, css=SELECTOR or "x,y".

    source: What to drag.
    to: Where to drop it.

    $ lattices browser drag "Write docs" Done
    """
    start, end = _end(source), _end(to)
    return await _traced(page, Spot(), {"source": source, "to": to}, lambda: page.run(pointer.drag, start, end))


def _end(name: str) -> Place:
    point = re.fullmatch(r"([0-9]{1,5}(?:\.[0-9]+)?), ?([0-9]{1,5}(?:\.[0-9]+)?)", name)
    return (float(point[1]), float(point[2])) if point else _spot_named(name)


@verb("browser.scroll", changes=True, backend="action", positional=("direction",))
async def scroll(
    page: Page,
    on: Element,
    direction: Direction | None = None,
    pixels: Annotated[int, msgspec.Meta(ge=1, le=10**7)] | None = None,
) -> PageActed:
    """Scroll the page or an element, to load more. Acts scroll by themselves.

    direction: Which way.
    pixels: How far.

    $ lattices browser scroll down
    """
    way = direction or (None if on.spot and not pixels else "down")
    params = {"direction": way, "pixels": pixels}
    return await _traced(page, on.spot, params, lambda: page.run(pointer.scroll, on.spot, way, pixels))


@verb("browser.dialog", changes=True, backend="action")
async def dialog(page: Page, accept: bool = False, text: str | None = None) -> PageActed:
    """Accept or dismiss the open confirm, prompt or beforeunload dialog.

    accept: Otherwise it is dismissed.
    text: A prompt's answer, if not the one it offers.

    $ lattices browser dialog --accept
    """
    return await _traced(page, Spot(), {"accept": accept}, lambda: page.run(forms.answer, accept, text))


@verb("browser.play", changes=True, backend="action", positional=("steps",))
async def play(page: EitherPage, router: Router, steps: Steps) -> Played:
    """Run steps until one fails. Each is {do: "click", ...its parameters, expect?: text to wait for}.

    steps: In order.

    $ lattices browser play '[{"do": "press", "text": "Ada"}, {"do": "click", "label": "Save", "expect": "Saved"}]'
    """
    verbs = {name: f"browser.{name}" for name in _STEPS.split()} | {"until": "browser.wait"}
    shared = [{"tab": page.caller.tab}, {"target": "user" if page.users else None}]
    shared += [{"desktop": page.desktop}, {"lease": page.users.lease}] if page.users else []
    return await Batch(router, page.call, verbs, "browser.wait", shared).play(steps)
