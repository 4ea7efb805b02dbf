"""AT-SPI's numbered roles and states, and the words that outlines use for them: ARIA's, where it has one."""

from functools import lru_cache

_NUMBERS = {
    "alert": (2, 101, 102),
    "application": (75,),
    "button": (43, 62, 129),
    "calendar": (5,),
    "canvas": (6, 18),
    "cell": (56,),
    "checkbox": (7, 130),
    "columnheader": (10, 57),
    "combobox": (11,),
    "dialog": (9, 16, 19, 22),
    "document": (82, 92, 93, 94, 95, 96),
    "form": (87,),
    "heading": (83,),
    "image": (3, 13, 26, 27),
    "link": (88,),
    "list": (31, 98, 121),
    "listitem": (32,),
    "menu": (33, 41),
    "menubar": (34,),
    "menuitem": (8, 35, 45),
    "password": (40,),
    "progressbar": (42, 103),
    "radio": (44,),
    "row": (90,),
    "rowheader": (47, 58),
    "scrollbar": (48,),
    "separator": (50, 59),
    "slider": (15, 51),
    "spinbutton": (52,),
    "status": (54,),
    "tab": (37,),
    "table": (55, 66),
    "tablist": (38,),
    "terminal": (60,),
    "text": (1, 29, 73, 81, 116),
    "textbox": (61, 77, 79),
    "toolbar": (63,),
    "tooltip": (64,),
    "tree": (65,),
    "treeitem": (91,),
    "window": (23, 69),
}
#: Any other role is a `group`.
ROLES = {number: role for role, numbers in _NUMBERS.items() for number in numbers}
ROOT_PANE, CELL, TOGGLE_BUTTON, POPUP, PARAGRAPH = 46, 56, 62, 69, 73
SPREADSHEET, TEXT_DOCUMENT, WEB_DOCUMENT, STATIC_TEXT = 92, 94, 95, 116

FIELDS = frozenset({"textbox", "password", "spinbutton"})
PARAGRAPHS = frozenset({"paragraph", "heading"})
RANGES = frozenset({"slider", "progressbar"})
CHOICES = frozenset({"menuitem", "listitem", "treeitem", "cell", "tab"})
CONTROLS = FIELDS | CHOICES | {"button", "checkbox", "columnheader", "combobox", "link", "menu", "radio", "slider"}
_SETTABLE = FIELDS | {"checkbox", "combobox", "slider"}

ACTIVE, BUSY, CHECKED, DEFUNCT, EDITABLE, ENABLED, EXPANDED = (1 << bit for bit in (1, 3, 4, 6, 7, 8, 10))
FOCUSED, MODAL, MULTI_LINE, PRESSED, SELECTED, SENSITIVE = (1 << bit for bit in (12, 16, 17, 20, 23, 24))
SHOWING, VISIBLE, MANAGES_DESCENDANTS, MIXED, REQUIRED, INVALID = (1 << bit for bit in (25, 30, 31, 32, 33, 36))
FOCUSABLE, HAS_POPUP, READ_ONLY = 1 << 11, 1 << 42, 1 << 43

_WORDS = {
    "checked": CHECKED,
    "mixed": MIXED,
    "pressed": PRESSED,
    "selected": SELECTED,
    "expanded": EXPANDED,
    "focused": FOCUSED,
    "modal": MODAL,
    "busy": BUSY,
    "required": REQUIRED,
    "invalid": INVALID,
}


def states_of(halves: list[int]) -> int:
    return halves[0] | halves[1] << 32


@lru_cache(maxsize=1024)
def words(role: str, states: int) -> tuple[str, ...]:
    said = [word for word, bit in _WORDS.items() if states & bit]
    if role in CONTROLS and not states & (ENABLED | SENSITIVE):
        said.append("disabled")
    elif (role == "textbox" and not states & EDITABLE) or (role in _SETTABLE and states & READ_ONLY):
        said.append("readonly")
    return tuple(said)
