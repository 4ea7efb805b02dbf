"""What is known of one of an app's elements."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lattices.core.desktop.atspi.bus import Address

if TYPE_CHECKING:
    from lattices.core.desktop.atspi.sheets import Sheet


@dataclass(slots=True, eq=False)
class Element:
    address: Address
    parent: "Element | None" = None
    number: int = -1
    role: str = "group"
    states: int = 0
    name: str = ""
    description: str = ""
    value: str = ""
    label: "Element | None" = None
    children: list["Element"] = field(default_factory=list)
    #: Inside a web page.
    web: bool = False
    fresh: bool = False
    #: Whether its name and children have been read, which they are not while it is hidden.
    opened: bool = False
    ref: str = ""
    #: Of a spreadsheet's table and its cells.
    sheet: "Sheet | None" = None

    def lineage(self) -> Iterator["Element"]:
        """Itself, and those that hold it."""
        each: Element | None = self
        while each:
            yield each
            each = each.parent
