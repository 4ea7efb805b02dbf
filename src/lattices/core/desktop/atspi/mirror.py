"""Our copy of one app's elements, and the reading that keeps it true.

Browsers announce every change to a page, so a page is read once and then only where an event points. Native
toolkits leave changes unannounced, so what they show is read again for each look.
"""

import asyncio
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from dbus_fast import Message

from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.desktop.atspi.bus import Address, Bus, get, method
from lattices.core.desktop.atspi.element import Element
from lattices.core.desktop.atspi.office import mend_states
from lattices.core.desktop.atspi.sheets import Sheet
from lattices.core.desktop.atspi.toolkits import Toolkit
from lattices.core.host.pulse import Pulse

MOST_ELEMENTS = 50_000
LONGEST_TEXT = 200_000
_MOST_MANAGED = 1000
_AT_ONCE = 200
_LABEL_RELATIONS = (1, 2)  # label-for and labelled-by, which Qt has the wrong way round
_CHARACTER = 0
_DOTS = frozenset("●•∙✱✺*")
_WITH_TEXT = ("textbox", "spinbutton", "terminal", "paragraph")
_WITH_VALUE = v.RANGES | {*_WITH_TEXT}
_WITH_LABEL = v.FIELDS | v.RANGES | {"combobox"}


class Mirror:
    def __init__(self, bus: Bus, root: Address, title: str, pid: int | None, toolkit: Toolkit) -> None:
        self.bus = bus
        self.title = title
        self.pid = pid
        self.toolkit = toolkit
        self.pulse = Pulse()
        self.has_had_page = False
        self._elements: dict[Address, Element] = {}
        self._native: set[Element] = set()
        self._sweep_at = 5000
        self.root = self._element(root, None)
        #: Held while reading or acting.
        self.turn = asyncio.Lock()

    async def ask(self, *messages: Message) -> list[Any]:
        return await self.bus.ask(self.title, messages, self.pid)

    async def barrier(self) -> None:
        """Return when the app's main loop is free, and all that it has announced has been heard."""
        await self.ask(method(self.root.address, "Accessible.GetRole"))

    def hear(self, signal: Message) -> None:
        element = self._elements.get((signal.sender or "", signal.path or ""))
        if not element and signal.body[:1] == ["defunct"]:
            return  # as each of a sheet's cells is, some seconds after it was read
        if element:
            element.fresh = False
            if signal.member == "ChildrenChanged":
                element.opened = False
            elif signal.member in ("TextChanged", "SelectionChanged"):
                for child in element.children:
                    child.fresh = False
        self.pulse.beat()

    def shows(self, element: Element) -> bool:
        """Whether it belongs in an outline. All of a web page does, scrolled into view or not."""
        wanted = v.VISIBLE | (v.SHOWING if self.toolkit.says_showing and not element.web else 0)
        return element.states & wanted == wanted

    def shows_inside(self, element: Element) -> bool:
        """A closed menu's items are most of a small app's elements, and need not be asked whether they show."""
        in_bar = element.role == "menu" and element.parent and element.parent.role == "menubar"
        return self.shows(element) and not (in_bar and self.toolkit.selects_menus and not element.states & v.SELECTED)

    def doubt(self, elements: Iterable[Element] | None = None) -> None:
        for element in self._elements.values() if elements is None else elements:
            element.fresh = False

    async def doubt_native(self) -> None:
        self.doubt(self._native)
        if self.toolkit.reads_in_bulk:
            valued = [each for each in self._native if each.opened and each.states and each.role in _WITH_VALUE]
            bulk = method((self.root.address[0], "/org/a11y/atspi/cache"), "Cache.GetItems")
            (items,), _ = await asyncio.gather(self.ask(bulk), self.fetch([self.root, *valued]))
            self._take_bulk(items or ())

    async def read(self, tops: Sequence[Element], most: int, *, hidden: bool = False) -> tuple[list[Element], bool]:
        """Make these and what they hold fresh: all that is on the screen, then up to `most` of the rest.

        Returns the elements read, and whether that was everything.
        """
        near, far = deque(tops), deque[Element]()
        seen: set[Element] = set(tops)
        visited: list[Element] = []
        while (near and len(visited) < MOST_ELEMENTS) or (far and most > 0):
            queue = near or far
            batch = [queue.popleft() for _ in range(min(len(queue), _AT_ONCE))]
            visited += batch
            most -= len(batch) if queue is far else 0
            await self.fetch([each for each in batch if not each.fresh or (hidden and not each.opened)], hidden=hidden)
            for each in batch if queue is near else reversed(batch):
                if each.children and (hidden or self.shows_inside(each) or (each.web and each.role == "menu")):
                    below = [child for child in each.children if child not in seen]
                    seen.update(below)
                    if queue is far:
                        far.extendleft(reversed(below))
                    else:
                        (far if each.web and not each.states & v.SHOWING else near).extend(below)
        if len(self._elements) > self._sweep_at:
            self._sweep()
        return visited, not (near or far)

    async def fetch(self, elements: Sequence[Element], *, hidden: bool = False) -> None:
        if not elements:
            return
        try:
            for each in elements:
                each.fresh = True  # first, so that an event that arrives meanwhile is not lost
            # What showed last time most likely still does, so its content is asked for along with its state.
            likely = [each for each in elements if each.opened and self._is_open(each)]
            await asyncio.gather(self._fetch_kinds(elements), self._fetch_contents(likely))
            alive, done = [each for each in elements if each.states], set(likely)
            for each in alive:
                each.opened = each.opened and self._is_open(each)
            await self._fetch_contents([each for each in alive if each not in done and (hidden or self._is_open(each))])
        except BaseException:
            self.doubt(elements)
            raise

    def _is_open(self, element: Element) -> bool:
        return bool(element.states) and (element.web or element is self.root or self.shows(element))

    async def _fetch_kinds(self, elements: Sequence[Element]) -> None:
        new = [each for each in elements if each.number < 0]
        replies = await self.ask(
            *(method(each.address, "Accessible.GetRole") for each in new),
            *(method(each.address, "Accessible.GetState") for each in elements),
        )
        for each, number in zip(new, replies, strict=False):
            each.number, each.role = number or 0, v.ROLES.get(number, "group")
            each.web = each.web or number == v.WEB_DOCUMENT
            if not each.web or number == v.WEB_DOCUMENT:
                self._native.add(each)
        for each, halves in zip(elements, replies[len(new) :], strict=True):
            states = v.states_of(halves) if halves else 0
            # What lives always has some state here, so that none means that it has gone.
            each.states = 0 if halves is None or states & v.DEFUNCT else states | 1
            if self.toolkit.office:
                mend_states(each, states)

    async def _fetch_contents(self, elements: Sequence[Element]) -> None:
        asked = [(each, what, question) for each in elements for what, question in self._questions(each)]
        while asked:
            replies = await self.ask(*(question for _, _, question in asked))
            answered = [(each, what, reply) for (each, what, _), reply in zip(asked, replies, strict=True)]
            asked = [(each, *more) for each, what, reply in answered for more in self._take(each, what, reply)]
        for each in elements:
            each.opened = True
            if each.sheet and each.sheet.table is each:
                await each.sheet.read()

    def _questions(self, element: Element) -> Iterable[tuple[str, Message]]:
        address, role = element.address, element.role
        yield "name", get(address, "Accessible.Name")
        if element.states & v.MANAGES_DESCENDANTS or (role in ("table", "list", "tree") and not element.web):
            yield "count", get(address, "Accessible.ChildCount")
        elif role != "password" and not (element.web and (element.number == v.STATIC_TEXT or role in v.FIELDS)):
            yield "children", method(address, "Accessible.GetChildren")
        if self.toolkit.office and role == "text":
            yield "caption", method(address, "Text.GetText", "ii", 0, -1)
        elif role in _WITH_TEXT or (self.toolkit.office and role == "heading"):
            yield "length", get(address, "Text.CharacterCount")
        elif role in v.RANGES:
            yield "number", get(address, "Value.CurrentValue")
        elif role == "combobox" and not element.web:
            yield "chosen", method(address, "Selection.GetSelectedChild", "i", 0)
        if not (element.opened or element.web):
            if role in v.CONTROLS and role not in v.CHOICES:
                yield "description", get(address, "Accessible.Description")
            if role in _WITH_LABEL:
                yield "relations", method(address, "Accessible.GetRelationSet")

    def _take(self, element: Element, what: str, reply: Any) -> Iterable[tuple[str, Message]]:
        """Store a reply, and return the questions that it leads to."""
        address = element.address
        match what:
            case "name" | "description" | "value":
                setattr(element, what, reply if isinstance(reply, str) else "")
            case "caption":
                element.name = element.name or reply or ""
            case "children":
                element.children = self._children(element, reply or ())
            case "child" if reply:
                element.children.append(self._element(reply, element))
            case "count" if self.toolkit.office and element.parent and element.parent.number == v.SPREADSHEET:
                element.sheet = element.sheet or Sheet(element, self.ask)
            case "count" if (reply or 0) > _MOST_MANAGED:
                element.children = []
                element.value = f"the first {_MOST_MANAGED} of {reply} items"
                return [("child", method(address, "Accessible.GetChildAtIndex", "i", n)) for n in range(_MOST_MANAGED)]
            case "count":
                element.value = ""
                return [("children", method(address, "Accessible.GetChildren"))]
            case "length" if reply:
                text = "value", method(address, "Text.GetText", "ii", 0, min(reply, LONGEST_TEXT))
                if not self.toolkit.tells_passwords or element.states & v.MULTI_LINE:
                    return [text]
                return [text, ("drawn", method(address, "Text.GetStringAtOffset", "iu", 0, _CHARACTER))]
            case "drawn" if reply and reply[0] in _DOTS and element.value != reply[0] * len(element.value):
                element.role, element.value, element.children = "password", "", []
            case "length":
                element.value = ""
            case "chosen" if reply and reply[0]:
                return [("value", get(reply, "Accessible.Name"))]
            case "number":
                element.value = "" if reply is None else f"{reply:.15g}"
            case "relations":
                labels = [targets[0] for kind, targets in reply or () if kind in _LABEL_RELATIONS and targets]
                element.label = self._element(labels[0], None) if labels else None
        return ()

    def _children(self, parent: Element, addresses: Sequence[Address]) -> list[Element]:
        known = parent.children
        if not (self.toolkit.renews_headers and len(known) == len(addresses)):
            return [self._element(each, parent) for each in addresses]
        pairs = zip(known, addresses, strict=True)
        return [was if was.role.endswith("header") and was.states else self._element(now, parent) for was, now in pairs]

    def _take_bulk(self, items: Sequence[Any]) -> None:
        listed = {tuple(item[0]) for item in items}
        for address, _, _, _, count, _, name, _, description, halves in items:
            element = self._elements.get(tuple(address))
            if not element or not element.opened or element.role in _WITH_VALUE:
                continue
            if count == len(element.children) and all(each.address in listed for each in element.children):
                element.name, element.description, element.states = name, description, v.states_of(halves) | 1
                element.fresh = True

    def _element(self, address: Sequence[str], parent: Element | None) -> Element:
        key = address[0], address[1]
        element = self._elements.get(key) or self._elements.setdefault(key, Element(key))
        if parent:
            element.parent, element.web = parent, element.web or parent.web
        return element

    def _sweep(self) -> None:
        """Forget the elements that the app no longer has."""
        kept, left = {self.root.address: self.root}, [self.root]
        while left:
            for each in left.pop().children:
                if each.address not in kept:
                    kept[each.address] = each
                    left.append(each)
        self._elements = kept
        self._native = {each for each in self._native if each.address in kept}
        self._sweep_at = max(5000, 2 * len(kept))
