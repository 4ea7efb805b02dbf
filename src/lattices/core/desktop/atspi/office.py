"""Where LibreOffice says one thing over AT-SPI and shows another. Each was seen in version 7.4."""

from typing import TYPE_CHECKING

from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.desktop.atspi.bus import method
from lattices.core.desktop.atspi.element import Element
from lattices.core.desktop.atspi.sheets import Place
from lattices.core.desktop.geometry import Rect

if TYPE_CHECKING:
    from lattices.core.desktop.atspi.mirror import Mirror

_SCREEN = 0
#: The states that the formula bar's input line is given. It says that it is gone, though what it holds answers.
_INPUT_LINE = v.DEFUNCT | v.SHOWING | v.VISIBLE


def mend_states(element: Element, said: int) -> None:
    if element.number == v.PARAGRAPH:
        element.role = "paragraph"
    elif _is_drop_down(element):
        element.role = "combobox"
    if element.role == "menubar" and said & v.FOCUSABLE:
        element.states = 1  # its own, which GTK's has replaced
    elif element.role == "group" and said == v.DEFUNCT:
        element.states = _INPUT_LINE
    elif element.parent and element.parent.states == _INPUT_LINE:
        element.states &= ~(v.FOCUSED | v.EDITABLE)


def _is_drop_down(element: Element) -> bool:
    """Its combo box is a field, the box that GTK would have drawn, and a button. Often only the button shows."""
    parts = element.parent.children if element.parent else []
    if len(parts) != 3 or element is not parts[2] or element.number != v.TOGGLE_BUTTON:
        return False
    return parts[0].role == "textbox" and not parts[0].states & v.VISIBLE


def mend_cursor(elements: list[Element]) -> None:
    """The cell with the cursor keeps its text when it is emptied, and only the input line tells."""
    lines = [line for each in elements if each.states == _INPUT_LINE for line in each.children]
    if lines and not any(each.value for each in lines):
        for each in elements:
            if each.sheet and each.role == "cell" and each.states & v.FOCUSED and each.states & v.EDITABLE:
                each.value = ""


async def go_to_cell(mirror: "Mirror", elements: list[Element], address: str) -> bool:
    """A sheet scrolls only for its Name Box, which has no name but is known by what it holds."""
    fields = (each for each in elements if each.role == "textbox" and mirror.shows(each))
    if box := next((each for each in fields if Place.named(each.value.partition(":")[0])), None):
        await mirror.ask(
            method(box.address, "EditableText.SetTextContents", "s", address),
            method(box.address, "Action.DoAction", "i", 0),
        )
    return bool(box)


async def below_the_menus(mirror: "Mirror", elements: list[Element], boxes: dict[Element, Rect]) -> dict[Element, Rect]:
    """What it draws itself, and so gives no toolkit for, is placed as if GTK's menu bar were not there."""
    pane = next((each for each in elements if each.number == v.ROOT_PANE), None)
    if not (pane and pane.parent):
        return {}
    inner, outer, *attributes = await mirror.ask(
        *(method(each.address, "Component.GetExtents", "u", _SCREEN) for each in (pane, pane.parent)),
        *(method(each.address, "Accessible.GetAttributes") for each in boxes),
    )
    drawn = (each for each, said in zip(boxes, attributes, strict=True) if "toolkit" not in (said or ()))
    return {each: boxes[each].moved(0, outer[1] - inner[1]) for each in drawn if inner and outer}
