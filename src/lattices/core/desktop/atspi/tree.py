"""One window's part of its app's elements."""

import asyncio
import functools
import itertools
import operator
import time
from collections.abc import Callable
from dataclasses import dataclass

from lattices.core.desktop.atspi import office
from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.desktop.atspi.bus import method
from lattices.core.desktop.atspi.describing import describe
from lattices.core.desktop.atspi.element import Element
from lattices.core.desktop.atspi.mirror import MOST_ELEMENTS, Mirror
from lattices.core.desktop.geometry import Rect
from lattices.core.host.patience import Patience
from lattices.core.outline import Node

#: A larger page is read to its end only when something is sought in it.
_USUALLY_READ = 2500
_CONTENT_SECONDS = 3
_SCREEN, _WINDOW = 0, 1
_SCROLL_ANYWHERE = 6
_NOWHERE = -(2**20)
_MOST_PARTS = 8
_SCALES = (1, 2, 3, 1.25, 1.5, 1.75, 2.5, 4)


@dataclass
class Look:
    nodes: list[Node]
    behind: dict[str, Element]
    #: The app's other windows.
    others: set[Element]
    complete: bool
    #: How many events the app had sent when this look began.
    events: int


def _keep_refs_of_cells(last: Look, nodes: list[Node], behind: dict[str, Element]) -> None:
    """Where the cells that came say just what those that went said, in the same order, they are the same ones."""
    went = [each for each in last.nodes if each.role == "cell" and each.ref not in behind]
    came = [each for each in nodes if each.role == "cell" and each.ref not in last.behind]
    if [(each.name, each.value) for each in went] == [(each.name, each.value) for each in came]:
        for was, now in zip(went, came, strict=True):
            behind[was.ref] = element = behind.pop(now.ref)
            last.behind[was.ref].ref, element.ref, now.ref = "", was.ref, was.ref


class Tree:
    def __init__(self, mirror: Mirror, top: Element, mint: Callable[[], str]) -> None:
        self.mirror = mirror
        self.top = top
        self._mint = mint
        self._most = _USUALLY_READ
        self._visited: list[Element] = []
        self._last: Look | None = None

    async def await_content(self) -> None:
        """A new window is listed before it is laid out, and a browser builds a page's tree only once it is asked."""
        mirror, patience = self.mirror, Patience(_CONTENT_SECONDS, self.mirror.pid)
        while True:
            began = time.monotonic()
            look = await self.look()
            pages = [each for each in look.behind.values() if each.number == v.WEB_DOCUMENT]
            loaded = any(each.children and not each.states & v.BUSY for each in pages)
            mirror.has_had_page = mirror.has_had_page or loaded
            if len(look.nodes) > 1 and (mirror.has_had_page or not mirror.toolkit.shows_pages):
                return
            if time.monotonic() > patience.deadline:
                mirror.has_had_page = True
                return
            await mirror.pulse.after(look.events, time.monotonic() + _CONTENT_SECONDS / 20)
            await mirror.pulse.still(mirror.toolkit.quiet, patience.deadline)
            patience.allow_for(time.monotonic() - began)
            mirror.doubt(pages)

    async def look(self, *, whole: bool = False, trusting: bool = False) -> Look:
        """The window as it is now, which has no nodes once it has closed.

        whole: Read a long page to its end, from now on.
        trusting: Where no event has told of a change, take it that there was none.
        """
        mirror, last = self.mirror, self._last
        self._most = MOST_ELEMENTS if whole else self._most
        await mirror.barrier()
        events = mirror.pulse.count
        if trusting and last and last.events == events and (last.complete or not whole):
            return last
        # A browser in the background does not tell when the focus leaves an element.
        mirror.doubt([last.behind[each.ref] for each in last.nodes if "focused" in each.states] if last else [])
        if not (trusting and mirror.toolkit.shows_pages):
            await mirror.doubt_native()
        # Reading what was there last time all at once saves a round trip for each level of the tree.
        await mirror.fetch([each for each in (mirror.root, *self._visited) if not each.fresh])
        windows = await showing_windows(mirror)
        popups = [each for each in windows if each is not self.top and (each.number == v.POPUP or each.role == "menu")]
        popups += [each for each in windows if each is not self.top and each not in popups and not each.name]
        tops = [self.top, *popups] if self.top in windows else []
        self._visited, complete = await mirror.read(tops, self._most)
        if mirror.toolkit.office:
            office.mend_cursor(self._visited)
        nodes, behind = describe(mirror, tops, self._mint)
        if last and mirror.toolkit.renews_cells:
            _keep_refs_of_cells(last, nodes, behind)
        self._last = Look(nodes, behind, {*windows} - {self.top, *popups}, complete, events)
        return self._last

    async def boxes(self, elements: list[Element], frame: Rect, surface: Rect) -> list[Rect | None]:
        """Where elements are on the desktop, given where their window and its drawing surface are.

        Toolkits disagree on the origin, the unit and whether a title bar or shadow counts, so only each element's
        place within the window's own box is believed.
        """
        pages = {each: page for each in elements if (page := _page_around(each))}
        hosts = [each for page in set(pages.values()) for each in (page, page.parent) if each]
        parts = self.top.children[:_MOST_PARTS]
        asked = list(dict.fromkeys([self.top, *parts, *elements, *hosts]))
        replies = await self.mirror.ask(*(method(each.address, "Component.GetExtents", "u", _SCREEN) for each in asked))
        said = {each: Rect(*box) for each, box in zip(asked, replies, strict=True) if box and _is_real(*box)}
        if self.mirror.toolkit.office:
            said |= await office.below_the_menus(
                self.mirror, self._visited, {e: said[e] for e in elements if e in said}
            )
        own = said.get(self.top)
        # The window's own box may hold a shadow that the desktop leaves out. Its parts together do not.
        shown = [said[each] for each in parts if each in said]
        inside = [functools.reduce(operator.or_, shown)] if shown else []

        def on_desktop(element: Element) -> Rect | None:
            if not (own and (box := said.get(element))):
                return None
            if (page := pages.get(element)) and page.parent and page in said and page.parent in said:
                box = _fitted(box, [said[page]], [said[page.parent]], only_if_scaled=True)
            return _fitted(box, [own, *inside], [surface, frame])

        return [on_desktop(each) for each in elements]

    def scrolled(self) -> None:
        """No event tells of scrolling, though it changes what shows, and which part of a long page is read."""
        if self._last and not self._last.complete:
            self.mirror.doubt()
        self.mirror.doubt(each for each in self._visited if not each.web)
        self.mirror.pulse.beat()

    async def inside(self, holders: list[Element]) -> list[Element]:
        """All that some elements hold, shown or not, read afresh."""
        self.mirror.doubt(_below(holders))
        await self.mirror.read(holders, MOST_ELEMENTS, hidden=True)
        return _below(holders)

    async def reveal(self, element: Element) -> None:
        """Scroll an element that is out of view into it, and wait until the app says that it shows."""
        mirror, deadline = self.mirror, time.monotonic() + 1
        if not mirror.toolkit.says_showing:
            return
        await mirror.fetch([element])
        if element.states & v.SHOWING:
            return
        if element.sheet:
            scrolls = await office.go_to_cell(mirror, self._visited, element.name)
        else:
            (scrolls,) = await mirror.ask(method(element.address, "Component.ScrollTo", "u", _SCROLL_ANYWHERE))
        while scrolls and not element.states & v.SHOWING and time.monotonic() < deadline:
            await asyncio.sleep(mirror.toolkit.quiet)  # no event tells of scrolling
            await mirror.fetch([element])

    async def is_uncovered(self, element: Element) -> bool:
        """Whether the toolkit itself would give a click on the element's middle to it."""
        (box,) = await self.mirror.ask(method(element.address, "Component.GetExtents", "u", _WINDOW))
        if not box:
            return False
        middle = box[0] + box[2] // 2, box[1] + box[3] // 2
        (hit,) = await self.mirror.ask(
            method(self.top.address, "Component.GetAccessibleAtPoint", "iiu", *middle, _WINDOW)
        )
        inside = [element, *element.children, *(each for child in element.children for each in child.children)]
        return bool(hit) and tuple(hit) in {each.address for each in inside}


async def showing_windows(mirror: Mirror) -> list[Element]:
    await mirror.fetch([] if mirror.root.fresh and mirror.root.opened else [mirror.root], hidden=True)
    windows = mirror.root.children if mirror.root.states else []
    await mirror.fetch([each for each in windows if not (each.fresh and each.opened)], hidden=True)
    # A minimised window is visible but not showing.
    return [each for each in windows if each.states & v.VISIBLE]


def _below(holders: list[Element]) -> list[Element]:
    found, left = dict[Element, None](), [child for each in holders for child in each.children][::-1]
    while left:
        if (each := left.pop()) not in found:
            found[each] = None
            left += reversed(each.children)
    return list(found)


def _is_real(x: int, y: int, w: int, h: int) -> bool:
    return x > _NOWHERE and w > 0 and h > 0


def _page_around(element: Element) -> Element | None:
    """Chromium gives a page's boxes in the screen's pixels, and its own in scaled ones."""
    while element.web and element.parent and element.parent.web:
        element = element.parent
    return element if element.web else None


def _fitted(box: Rect, owns: list[Rect], reals: list[Rect], *, only_if_scaled: bool = False) -> Rect:
    """A box, moved and scaled as it takes to lay one of its `owns` over the real rectangle that fits it best."""

    def misfit(choice: tuple[Rect, float, Rect]) -> float:
        own, scale, real = choice
        return abs(real.w - own.w * scale) + abs(real.h - own.h * scale)

    scales = [1 / each for each in _SCALES] if only_if_scaled else _SCALES
    own, scale, real = min(itertools.product(owns, scales, reals), key=misfit)
    if only_if_scaled and scale == 1:
        return box
    left = real.x + real.w / 2 + (box.x - own.x - own.w / 2) * scale
    top = real.y + real.h / 2 + (box.y - own.y - own.h / 2) * scale
    return Rect(round(left), round(top), max(1, round(box.w * scale)), max(1, round(box.h * scale)))
