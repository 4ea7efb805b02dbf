"""A spreadsheet's table. It claims billions of cells, so only those in view are read, by row and column."""

import itertools
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, NamedTuple

from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.desktop.atspi.bus import Address, get, method
from lattices.core.desktop.atspi.element import Element

_ADDRESS = re.compile(r"\b([A-Z]{1,3})([1-9]\d{0,7})\b")
_WINDOW = 1
#: With more rows or columns than this between the view's corners, most are hidden, as by a filter.
_LONGEST_RUN = 120
_THINNEST = 5
MOST_CELLS = 6000


class Place(NamedTuple):
    """From 0."""

    row: int
    column: int

    @classmethod
    def named(cls, name: str) -> "Place | None":
        if not (match := _ADDRESS.fullmatch(name.strip().upper())):
            return None
        column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(match[1])))
        return cls(int(match[2]) - 1, column - 1)

    def __str__(self) -> str:
        letters, left = "", self.column + 1
        while left:
            left, digit = divmod(left - 1, 26)
            letters = chr(65 + digit) + letters
        return f"{letters}{self.row + 1}"


class Sheet:
    def __init__(self, table: Element, ask: Callable[..., Awaitable[list[Any]]]) -> None:
        self.table = table
        #: The cell that a caller named last. It is listed even when it is empty or out of view.
        self.named: Place | None = None
        self._ask = ask
        #: The app makes an object for each request, and drops it some seconds later.
        self._addresses: dict[Place, Address] = {}
        self._cells: dict[Place, Element] = {}

    @property
    def cursor(self) -> Element | None:
        return next((each for each in self.table.children if each.states & v.FOCUSED), None)

    @property
    def editing(self) -> bool:
        """Whether a cell's editor is open. It stays open, and takes the keys, when the cursor is moved from here."""
        beside = self.table.parent.children if self.table.parent else []
        return any(each.role == "paragraph" and each.states & v.FOCUSED for one in beside for each in one.children)

    async def read(self) -> None:
        """Make the table's children the cells in view that hold something, and the one with the cursor."""
        view = await self._in_view()
        # The first row most often holds the headings, and is missing from the view when it is frozen there.
        beyond = {*(Place(0, each.column) for each in view), *filter(None, [self.named])} - {*view}
        places = sorted({*view, *beyond})
        texts = await self.texts(places)
        self._addresses = {each: self._addresses[each] for each in texts}
        was_at = self.cursor and Place.named(self.cursor.name)
        states = await self._states(each for each in texts if texts[each] or each in (was_at, self.named))
        if not any(each & v.FOCUSED for each in states.values()):
            states = await self._states(texts)
        self._cells = {each: self._cells[each] for each in texts if each in self._cells}
        listed = [each for each in states if texts[each] or states[each] & v.FOCUSED or each == self.named]
        states |= {each: states[each] | v.SHOWING | v.VISIBLE for each in beyond if each in states}
        self.table.children = [self._cell(each, texts[each], states[each]) for each in listed]
        self.table.value = f"{view[0]}:{view[-1]} in view, less empty cells. Any address is a label." if view else ""

    async def texts(self, places: Sequence[Place]) -> dict[Place, str]:
        """What cells show, in view or not. One beyond the sheet's edge is left out."""
        # An object keeps its last text when its cell is emptied, so only those of empty cells are used again.
        again = await self._texts([each for each in places if each in self._addresses])
        said = dict.fromkeys((each for each in again if not again[each]), "")
        lacking = [each for each in places if each not in said]
        found = await self._ask(*(method(self.table.address, "Table.GetAccessibleAt", "ii", *each) for each in lacking))
        made = {each: (address[0], address[1]) for each, address in zip(lacking, found, strict=True) if address}
        self._addresses |= made
        said |= await self._texts(list(made))
        return {each: said[each] for each in places if each in said}

    async def numbers(self, places: Sequence[Place]) -> list[float | None]:
        """What cells that were just read hold, whatever their format."""
        return await self._ask(*(get(self._addresses[each], "Value.CurrentValue") for each in places))

    async def move_cursor(self, place: Place) -> bool:
        """Enter and Tab would stay within a selection, so it is dropped."""
        if not await self.texts([place]):
            return False
        cell = self._addresses[place]
        await self._ask(method(self.table.address, "Selection.ClearSelection"), method(cell, "Component.GrabFocus"))
        self.named = place
        return True

    async def _texts(self, places: Sequence[Place]) -> dict[Place, str]:
        texts = await self._ask(*(method(self._addresses[each], "Text.GetText", "ii", 0, -1) for each in places))
        return {each: text for each, text in zip(places, texts, strict=True) if text is not None}

    async def _states(self, places: Iterable[Place]) -> dict[Place, int]:
        places = list(places)
        replies = await self._ask(*(method(self._addresses[each], "Accessible.GetState") for each in places))
        return {each: v.states_of(halves) for each, halves in zip(places, replies, strict=True) if halves}

    def _cell(self, place: Place, text: str, states: int) -> Element:
        address = self._addresses[place]
        cell = self._cells.setdefault(place, Element(address, self.table, v.CELL, "cell", sheet=self))
        cell.address, cell.name, cell.value, cell.fresh, cell.opened = address, str(place), text, True, True
        cell.states = states | 1
        return cell

    async def _in_view(self) -> list[Place]:
        (box,) = await self._ask(method(self.table.address, "Component.GetExtents", "u", _WINDOW))
        x, y, w, h = box or (0, 0, 0, 0)
        corners = await self._at([(x + 1, y + 1), (x + w - 2, y + h - 2)])
        if len(corners) < 2:
            return []
        rows, columns = ([*range(first, last + 1)] for first, last in zip(*corners, strict=True))
        if len(rows) > _LONGEST_RUN:
            rows = sorted({each.row for each in await self._at([(x + 1, at) for at in range(y, y + h, _THINNEST)])})
        if len(columns) > _LONGEST_RUN:
            across = await self._at([(at, y + 1) for at in range(x, x + w, _THINNEST)])
            columns = sorted({each.column for each in across})
        return [Place(*each) for each in itertools.islice(itertools.product(rows, columns), MOST_CELLS)]

    async def _at(self, points: list[tuple[int, int]]) -> list[Place]:
        """By their names, since an index among the table's children overflows."""
        hit = "Component.GetAccessibleAtPoint"
        cells = await self._ask(*(method(self.table.address, hit, "iiu", *each, _WINDOW) for each in points))
        names = await self._ask(*(get(each, "Accessible.Name") for each in cells if each))
        matches = (_ADDRESS.search(name or "") for name in names)
        return [place for match in matches if match and (place := Place.named(match[0]))]
