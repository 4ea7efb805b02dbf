"""What in a window a call means: an element of its tree, or else text that OCR reads there, or else a point."""

import contextlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import msgspec

from lattices.core.api import Derived, FrozenModel, LatticesError
from lattices.core.api.models import RARE, Fraction
from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.hands import Point
from lattices.core.domains.computer.views import View
from lattices.core.outline import Node, labelled, line, not_found
from lattices.core.outline.labels import ambiguous, plain

if TYPE_CHECKING:
    from lattices.core.desktop.atspi.element import Element
    from lattices.core.desktop.atspi.tree import Look

Via = Literal["accessibility", "ocr", "point", "focus"]
Label = Annotated[str, msgspec.Meta(min_length=1, max_length=1000)]
Coordinate = Annotated[float, msgspec.Meta(ge=-32_000, le=32_000)]

_FILLED_IN = v.FIELDS | {"combobox", "slider"}
_KNOWN_BY_VALUE = v.PARAGRAPHS | {"cell"}


class RelativePoint(FrozenModel):
    """Fractions of a window's width and height."""

    x: Fraction
    y: Fraction


class Spot(FrozenModel):
    ref: Label | None = None
    label: Label | None = None
    role: Label | None = None
    x: Coordinate | None = None
    y: Coordinate | None = None
    relative: bool = False
    ratios: RelativePoint | None = None

    @property
    def given(self) -> bool:
        return bool(self.ref or self.label or self.role or self.x is not None or self.ratios)

    def checked(self) -> "Spot":
        ways = [bool(self.ref), bool(self.label or self.role), self.x is not None, bool(self.ratios)]
        if sum(ways) > 1 or (self.x is None) != (self.y is None):
            raise LatticesError("invalid_params", "It is unclear what is meant.", "Give ref, or label, or x and y.")
        return msgspec.structs.replace(self, ref=self.ref and (self.ref.strip("[]@") or self.ref))


@dataclass
class Where(Derived):
    spot: Spot

    @classmethod
    async def provide(
        cls,
        ref: Label | None = None,
        label: Label | None = None,
        role: Annotated[Label, RARE] | None = None,
        x: Coordinate | None = None,
        y: Coordinate | None = None,
        relative: Annotated[bool, RARE] = False,
        ratios: Annotated[RelativePoint | None, RARE] = None,
    ) -> Self:
        """The place in a window that a call names.

        ref: An element's ref, such as e12.
        label: An element's name, or text in the window.
        role: The element's role, such as button.
        x: A point, in desktop pixels from the left.
        y: And from the top.
        relative: The point is measured from the window's corner.
        ratios: Instead, a point in fractions of the window's size, as x and y from 0 to 1.
        """
        return cls(Spot(ref, label, role, x, y, relative, ratios).checked())


@dataclass
class Found:
    via: Via
    node: Node | None = None
    element: "Element | None" = None
    box: Rect | None = None

    def __str__(self) -> str:
        return line(self.node, 80) if self.node else ""

    def for_replay(self, frame: Rect) -> dict[str, Any]:
        """The parameters that would find this again in another run, where refs and the window's place differ."""
        if self.node:
            role = self.node.role if self.element and self.node.ref else None
            return {"label": self.node.name or None, "role": role}
        return {"x": self.box.x - frame.x, "y": self.box.y - frame.y, "relative": True} if self.box else {}


async def find(view: View, spot: Spot, *, to_type: bool = False) -> Found:
    if spot.x is not None and spot.y is not None:
        return _at_point(view, round(spot.x), round(spot.y), spot.relative)
    if at := spot.ratios:
        frame = view.window.frame
        return _at_point(view, round(at.x * (frame.w - 1)), round(at.y * (frame.h - 1)), relative=True)
    if spot.ref:
        return await _by_ref(view, spot.ref)
    nodes: list[Node] = []
    if view.tree:
        earlier, look = view.last, await view.look(trusting=True)
        just_read = look is not earlier and not view.tree.mirror.toolkit.shows_pages
        node = _in_tree(look, spot, to_type)
        if not (node and (just_read or await _is_as_seen(view, look.behind[node.ref]))):
            name_cell(look, spot.label or "")
            node = _in_tree(look := await view.look(whole=True), spot, to_type)
        if node:
            if to_type and node.role == "text":
                node = await _field_beside(view, look, node)
            return Found("accessibility", node, look.behind[node.ref])
        items = await _menu_items(view, look) if spot.label and not to_type and spot.role in (None, "menuitem") else []
        if item := _the_item(items, spot.label or ""):
            return of_element(item)
        nodes = look.nodes + as_nodes(items)
    if spot.label and spot.role in (None, "text"):
        # With a tree to take the nearest labels from, a window that cannot be read is no reason to fail otherwise.
        read: list[Node] = []
        with contextlib.suppress(*([LatticesError] if nodes else [])):
            read = await view.read()
        if found := _in_text(view, read, spot.label, whole_lines=bool(nodes)):
            return found
        nodes = nodes or read
    raise not_found(nodes, spot.label or "", spot.role)


def of_element(element: "Element") -> Found:
    """An element that no outline shows, such as an item of a closed menu."""
    node = Node("", element.role, element.name.strip(), states=v.words(element.role, element.states))
    return Found("accessibility", node, element)


def as_nodes(elements: list["Element"]) -> list[Node]:
    """The controls among elements that no outline shows."""
    controls = (each for each in elements if each.role in v.CONTROLS)
    return [Node("", each.role, each.name.strip(), states=v.words(each.role, each.states)) for each in controls]


async def point_of(view: View, found: Found) -> Point:
    """The middle of what shows of it, once it has been scrolled into view."""
    frame = view.window.frame
    if found.element and view.tree:
        await view.tree.reveal(found.element)
        # A row can be wider than the list that shows it.
        holder = found.element.parent if found.element.role in ("listitem", "cell") else None
        found.box, shown = await view.boxes([found.element, holder or found.element])
        if found.box and shown and (found.box & shown).area:
            found.box &= shown
    if not found.box:
        message = f"{found} has no place on the screen."
        raise LatticesError("element_not_visible", message, "Open or scroll to what holds it.")
    part = found.box & frame if (found.box & frame).area else found.box
    return part.middle


def stale(ref: str) -> LatticesError:
    return LatticesError(
        "stale_ref", f"Nothing on the screen is {ref[:40]} now.", "Observe again, or name it by label."
    )


def _at_point(view: View, x: int, y: int, relative: bool) -> Found:
    box = view.on_desktop(Rect(x, y, 1, 1)) if relative else Rect(x, y, 1, 1)
    return Found("point", box=box)


async def _by_ref(view: View, ref: str) -> Found:
    if ref in view.lines:
        if node := next((each for each in await view.read() if each.ref == ref), None):
            return Found("ocr", node, box=view.on_desktop(view.lines[ref].box))
    elif view.tree:
        look = await view.look(trusting=True)
        if ref not in look.behind or not await _is_as_seen(view, look.behind[ref]):
            look = await view.look()
        if element := look.behind.get(ref):
            return Found("accessibility", next(each for each in look.nodes if each.ref == ref), element)
    raise stale(ref)


async def _is_as_seen(view: View, element: "Element") -> bool:
    """The rest of a look may be taken on trust, but not the element that is about to be acted on."""
    assert view.tree
    seen = element.name, element.states
    await view.tree.mirror.fetch([element])
    return seen == (element.name, element.states)


def name_cell(look: "Look", label: str) -> None:
    """An address means that cell of a sheet, though it be empty or out of view."""
    from lattices.core.desktop.atspi.sheets import Place

    sheets = [each.sheet for each in look.behind.values() if each.sheet and each.sheet.table is each]
    for sheet in sheets:
        sheet.named = Place.named(label) or sheet.named


def _usable(node: Node) -> bool:
    return not {"disabled", "readonly"} & {*node.states}


def _in_tree(look: "Look", spot: Spot, to_type: bool) -> Node | None:
    from lattices.core.desktop.atspi.describing import tooltip_of

    fitting = [each for each in look.nodes if spot.role in (None, each.role)]
    wanted = _FILLED_IN if to_type else v.CONTROLS
    matches = fitting
    if label := spot.label:
        tips = ((each, look.behind[each.ref]) for each in fitting)
        matches = (
            labelled([each for each in fitting if each.role in wanted], label)
            or labelled(fitting, label)
            or [each for each, element in tips if element.description and plain(tooltip_of(element)) == plain(label)]
            or [each for each in fitting if each.role in _KNOWN_BY_VALUE and plain(each.value) == plain(label)]
        )
    matches = [each for each in matches if _usable(each)] or matches
    if len(matches) > 1:
        raise ambiguous(matches, spot.label or spot.role or "")
    return matches[0] if matches else None


async def _field_beside(view: View, look: "Look", label: Node) -> Node:
    """The field that a label stands before, or else just above. Many apps never say that the two belong together."""
    others = [each for each in look.nodes if each.role in v.CONTROLS | {"text"} and each is not label]
    own, *boxes = await view.boxes([look.behind[each.ref] for each in (label, *others)])
    after = [
        (box.x, index)
        for index, box in enumerate(boxes)
        if own and box and box.x > own.x and box.y <= own.y + own.h // 2 <= box.bottom
    ]
    below = [
        (box.y, index)
        for index, box in enumerate(boxes)
        if own and box and abs(box.x - own.x) <= own.h and own.bottom <= box.y <= own.bottom + own.h
    ]
    nearest = others[min(after or below)[1]] if after or below else label
    return nearest if nearest.role in _FILLED_IN else label


async def _menu_items(view: View, look: "Look") -> list["Element"]:
    assert view.tree
    inside = await view.tree.inside([each for each in look.behind.values() if each.role == "menubar"])
    return [each for each in inside if each.role == "menuitem"]


def _the_item(among: list["Element"], label: str) -> "Element | None":
    items = [each for each in among if plain(each.name) == plain(label)]
    if len(items) > 1:
        message = f"{len(items)} items in closed menus are labelled {label[:100]!r}."
        raise LatticesError("ambiguous_target", message, 'Give its path, as menu "File > Save".')
    return items[0] if items else None


def _in_text(view: View, read: list[Node], label: str, *, whole_lines: bool) -> Found | None:
    """Where there is a tree, part of a line is part of some other element's name, and so is no match."""
    places = [(each, view.lines[each.ref].box) for each in labelled(read, label)]
    size, wanted = len(label.split()), plain(label)
    for node in () if places or whole_lines else read:
        words = view.lines[node.ref].words
        for run in (words[start : start + size] for start in range(len(words) - size + 1)):
            if plain(said := " ".join(text for text, _ in run)) == wanted:
                box = run[0][1] | run[-1][1]
                places.append((Node(node.ref, "text", said, states=(view.place(box),)), box))
    if len(places) > 1:
        raise ambiguous([node for node, _ in places], label)
    return Found("ocr", places[0][0], box=view.on_desktop(places[0][1])) if places else None
