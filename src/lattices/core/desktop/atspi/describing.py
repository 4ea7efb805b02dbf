"""From an app's elements to an outline: only what a person would point at, under the name that they would use."""

import re
from collections.abc import Callable, Sequence

from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.desktop.atspi.element import Element
from lattices.core.desktop.atspi.mirror import Mirror
from lattices.core.outline import Node

_CLASS_NAME = re.compile(r"(?:Gtk|Adw|Hdy|Gjs_)[A-Z]\w+|(?:[A-Z][a-z]+){2,}")
_SHORTCUT = re.compile(r"\s*[\[(][^\[(]{1,20}[])]$")
_NOISE = frozenset({"scrollbar", "separator", "tooltip"})
#: With no name and no value, these say nothing.
_SCAFFOLDING = frozenset({"group", "text", "image", "cell", "window", "form", "status", "alert"})
_NAMED_BY_CONTENT = frozenset({"button", "menuitem", "checkbox", "listitem"})
#: These only repeat their content's name, or are repeated by it.
_ECHOES = frozenset({"text", "image", "group"})


def describe(mirror: Mirror, tops: Sequence[Element], mint: Callable[[], str]) -> tuple[list[Node], dict[str, Element]]:
    """The outline, and the element behind each ref."""
    nodes: list[Node] = []
    behind: dict[str, Element] = {}
    seen: set[Element] = set()
    left = [(each, int(index > 0), "") for index, each in enumerate(tops)][::-1]
    while left:
        element, depth, said = left.pop()
        if element in seen or element.role in _NOISE or not mirror.shows(element):
            continue
        seen.add(element)
        name, value = name_of(mirror, element), _value_of(element)
        if not nodes or _worth_a_line(element, name, value, said):
            element.ref = element.ref or mint()
            behind[element.ref] = element
            nodes.append(Node(element.ref, element.role, name, value, v.words(element.role, element.states), depth))
            depth, said = depth + 1, "" if element.role in ("window", "document") else name
        if mirror.shows_inside(element):
            left += [(child, depth, said) for child in reversed(element.children)]
    return nodes, behind


def name_of(mirror: Mirror, element: Element) -> str:
    name = element.name.strip()
    if element.web:
        return name
    if element.label and _is_labelled(element):
        return element.label.name.strip()
    if mirror.toolkit.garbles_names and element.role != "text" and element.parent is not mirror.root:
        name = _mended(element, name)
    if name or element.role not in v.CONTROLS:
        return name
    texts = _texts_in(element) if element.role in _NAMED_BY_CONTENT else []
    return texts[0] if len(texts) == 1 else tooltip_of(element)


def _is_labelled(element: Element) -> bool:
    return bool(element.label and element.label.role == "text" and element.label.name)


def tooltip_of(element: Element) -> str:
    return _SHORTCUT.sub("", element.description.strip())


def _mended(element: Element, name: str) -> str:
    half = len(name) // 2
    if name[half : half + 1] == " " and name[:half] == name[half + 1 :]:
        return name[:half]
    if _CLASS_NAME.fullmatch(name) and (name.startswith(("Gtk", "Adw")) or element.role not in v.CONTROLS):
        return ""
    return name


def _texts_in(element: Element, depth: int = 4) -> list[str]:
    if element.role == "text":
        return [element.name.strip()] if element.name.strip() else []
    children = (each for each in element.children if depth and each.role != "menu")
    return [text for child in children for text in _texts_in(child, depth - 1)]


def _value_of(element: Element) -> str:
    if element.role != "combobox":
        return element.value
    options = (option for menu in element.children for option in menu.children if element.web)
    chosen = next((each.name for each in options if each.states & v.SELECTED), "")
    return chosen or element.value or (element.name if _is_labelled(element) else "")


def _worth_a_line(element: Element, name: str, value: str, said: str) -> bool:
    role, children = element.role, element.children
    if role in _ECHOES and name == said:
        return False
    # GTK 4 wraps a menu's button in another, and a cell is named after the one control in it.
    if role == "button" and any(each.role == "button" for each in children):
        return False
    if role == "cell" and len(children) == 1 and children[0].role in v.CONTROLS and children[0].name == element.name:
        return False
    return bool(name or value) or role not in _SCAFFOLDING
