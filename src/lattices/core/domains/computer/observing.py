"""Seeing what a window shows."""

import asyncio
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from lattices.core.api import Call, Model, Text, job, verb
from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Scene, Window
from lattices.core.domains.capture.screenshots import Screenshot, shoot, showing
from lattices.core.domains.computer.operator import Operator
from lattices.core.domains.computer.spots import Label, Spot, Via, Where, find
from lattices.core.domains.computer.views import Site, View, Views, no_tree
from lattices.core.host.endpoints import Endpoint
from lattices.core.host.files import write_atomically
from lattices.core.outline import Node, page

Mode = Literal["ax", "ocr", "snapshot", "vision"]
Natural = Annotated[int, msgspec.Meta(ge=0, le=2**31)]

_QUESTION = "Describe what this window shows, and list its controls and their state."
_VISION_SIDE = 1568
_MOST_MARKS = 400
_MOST_WATCHERS = 8


class Word(Model):
    text: str
    frame: Rect


class Observed(Text):
    """`text` has one element a line. `words` are what OCR read on those lines, in desktop pixels."""

    wid: int
    mode: Mode
    total: int | None = None
    next_offset: int | None = None
    words: list[Word] = []
    picture: Screenshot | None = None
    note: str | None = None

    def __str__(self) -> str:
        return "\n".join(str(each) for each in (self.text, self.note, self.picture) if each)


class Gaze(Model):
    """Who looks, how, and for what."""

    who: str
    mode: Mode | None
    find: str | None
    max_bytes: int
    offset: int
    changes: bool
    marks: bool


class Located(Model):
    """`frame` is in desktop pixels. `actions` are what computer.click takes as `action`."""

    wid: int
    via: Via
    ref: str | None = None
    role: str | None = None
    name: str | None = None
    value: str | None = None
    states: list[str] = []
    frame: Rect | None = None
    actions: list[str] = []


@job
async def look_at(views: Views, site: Site, gaze: Gaze) -> Observed:
    async with views.open(site) as view:
        by_ocr = gaze.mode == "ocr" or not view.tree
        if by_ocr and gaze.mode == "ax":
            raise no_tree(site.window)
        seen = Observed("", site.window.wid, gaze.mode or ("ocr" if by_ocr else "ax"))
        if by_ocr:
            nodes = await view.read()
            seen.note = None if gaze.mode == "ocr" else "Read by OCR: the window's accessibility is off or absent."
        else:
            look = await view.look(whole=bool(gaze.find or gaze.offset or not gaze.max_bytes))
            nodes = look.nodes
            seen.note = None if look.complete else "The page goes on; find searches all of it."
        earlier = view.seen.pop((gaze.who, by_ocr), None)
        view.seen = dict([*view.seen.items()][-_MOST_WATCHERS:]) | {(gaze.who, by_ocr): nodes}
        if gaze.changes and earlier is not None:
            seen.text = view.changes(earlier, nodes, gaze.max_bytes) or "Nothing has changed."
        else:
            seen.text, seen.total, seen.next_offset = page(nodes, gaze.max_bytes, gaze.offset, gaze.find)
        if by_ocr:
            lines = (view.lines[each.ref] for each in _listed(nodes, seen.text))
            seen.words = [Word(text, view.on_desktop(box)) for line in lines for text, box in line.words]
        if gaze.mode == "snapshot":
            seen.picture = await _picture(views, view, _listed(nodes, seen.text) if gaze.marks else [])
        return seen


def _listed(nodes: list[Node], text: str) -> list[Node]:
    refs = {each.partition("[")[2].partition("]")[0] for each in text.split("\n")}
    return [each for each in nodes if each.ref in refs]


async def _picture(views: Views, view: View, marked: list[Node]) -> Screenshot:
    from lattices.core.desktop import marks, png

    window = showing(view.window)
    if view.tree and view.last:
        refs = [each.ref for each in marked if each.role in v.CONTROLS][:_MOST_MARKS]
        boxes = dict(zip(refs, await view.boxes([view.last.behind[each] for each in refs]), strict=True))
    else:
        boxes = {each.ref: view.on_desktop(view.lines[each.ref].box) for each in marked}
    inside = {ref: box.moved(-window.frame.x, -window.frame.y) for ref, box in boxes.items() if box}
    camera = await views.cameras.of(view.site.seat)
    async with camera.lock:
        pixels = await camera.grab_window(window.wid, window.frame)
        content = await asyncio.to_thread(lambda: png.encode(marks.drawn_on(pixels, inside) if inside else pixels))
    write_atomically(path := views.cameras.new_path(), content, durable=False)
    return Screenshot(str(path), pixels.shape[1], pixels.shape[0], window.frame, window.wid)


def _asides(scene: Scene, window: Window) -> Iterator[str]:
    """What the window's own text would not tell."""
    if window.lattices_session:
        yield "terminals.capture has its exact text, and terminals.send types into a pane."
    in_front = itertools.takewhile(lambda each: each.wid != window.wid, scene.windows)
    over = (each for each in in_front if each.is_on_screen and (each.frame & window.frame).area)
    if own := next((each for each in over if window.pid and each.pid == window.pid), None):
        yield f"Its app's window {own.wid} lies over it: {own.title!r}."


@verb("computer.observe", backend="action", positional=("wid|app",))
async def observe(
    call: Call,
    operator: Operator,
    endpoint: Endpoint,
    mode: Mode | None = None,
    find: Label | None = None,
    changes: bool = False,
    max_bytes: Natural = 16_000,
    offset: Natural = 0,
    marks: bool = False,
    question: str | None = None,
) -> Observed:
    """See what a window shows, one element a line with a [ref] to act on.

    mode: ax is the tree, the default where there is one; snapshot adds a picture; vision asks a model.
    find: Only elements with this text.
    changes: Only what changed since you last looked.
    max_bytes: 0 for all.
    offset: From nextOffset.
    marks: Draw refs on the snapshot.
    question: For vision.

    $ lattices computer observe mousepad
    $ lattices computer observe xterm --mode ocr --find error
    $ lattices computer observe calculator --mode snapshot --marks
    """
    window = await operator.window(Spot())
    await operator.guard.see(window)
    if mode != "vision":
        gaze = Gaze(call.agent or "", mode or ("snapshot" if marks else None), find, max_bytes, offset, changes, marks)
        seen = await operator.action.run(look_at, operator.site(window), gaze)
        seen.note = " ".join(filter(None, [seen.note, *_asides(operator.scene, window)])) or None
        return seen
    endpoint.require()
    seat = operator.guard.desk.seat
    picture = await operator.action.run(shoot, seat, showing(window).frame, window.wid, None, _VISION_SIDE)
    return Observed(await endpoint.ask(question or _QUESTION, Path(picture.path).read_bytes()), window.wid, mode)


@job
async def locate(views: Views, site: Site, spot: Spot) -> Located:
    from lattices.core.desktop.atspi import controls

    async with views.open(site) as view:
        found = await find(view, spot)
        located = Located(site.window.wid, found.via, frame=found.box)
        if node := found.node:
            located.ref, located.role, located.name = node.ref or None, node.role, node.name
            located.value, located.states = node.value or None, [each for each in node.states if "=" not in each]
        if found.element and view.tree:
            (located.frame,) = await view.boxes([found.element])
            located.actions = await controls.actions(view.tree.mirror, found.element)
        return located


async def resolved(operator: Operator, spot: Spot) -> Located:
    window = await operator.window(spot)
    await operator.guard.see(window)
    if not spot.given:
        return Located(window.wid, "focus", role="window", name=window.title, frame=window.frame)
    return await operator.action.run(locate, operator.site(window), spot)


@verb("computer.resolve", backend="action", positional=("label",))
async def resolve(operator: Operator, where: Where) -> Located:
    """Learn which element a label means, its box, whole value and actions, without acting.

    $ lattices computer resolve Save --app mousepad
    """
    return await resolved(operator, where.spot)
