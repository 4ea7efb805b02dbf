"""Fitting an outline into a budget."""

from collections.abc import Sequence
from typing import NamedTuple

from lattices.core.outline.nodes import Node, indent, line

_FOOTER_BYTES = 100
#: A match inside one of these brings the whole of it, since the control to use is often the match's neighbour.
_RECORDS = frozenset({"row", "listitem"})


class Page(NamedTuple):
    text: str
    #: How many elements there are on all pages together.
    total: int
    #: The `offset` of the next page, when there is one.
    next_offset: int | None


def page(nodes: Sequence[Node], max_bytes: int = 0, offset: int = 0, find: str | None = None, beyond: int = 0) -> Page:
    """The lines from `offset` on that fit `max_bytes` (0: all), and a last line that says how to get the rest.

    A page holds at least one element, so that paging always moves on. A source that stopped once it had more
    than a page gives `beyond`, its estimate of the elements that it left out.
    """
    if find:
        nodes = found(nodes, find)
        if not nodes:
            return Page(f"Nothing matches {find[:100]!r}.", 0, None)
    sought = find.casefold() if find else ""
    longest = max(16, max_bytes // 10) if max_bytes else 0
    room = max_bytes - _FOOTER_BYTES
    lines: list[str] = []
    for index in range(offset, len(nodes)):
        node = nodes[index]
        around = (node.value or node.name).casefold().find(sought) if sought else 0
        text = indent(node) + line(node, longest, around)
        if max_bytes:
            room -= len(text.encode(errors="replace")) + 1
            if room < 0 and lines:
                left = "about " * bool(beyond) + str(len(nodes) - index + beyond)
                lines.append(f"… {left} more elements: call again with offset {index}, or narrow with find.")
                return Page("\n".join(lines), len(nodes) + beyond, index)
        lines.append(text)
    return Page("\n".join(lines), len(nodes), None)


def found(nodes: Sequence[Node], text: str) -> list[Node]:
    """The elements whose name or value holds a text, in any case, or whose role it is; with what holds them."""
    sought = text.casefold()
    kept: set[int] = set()
    above: list[int] = []
    for index, node in enumerate(nodes):
        while above and nodes[above[-1]].depth >= node.depth:
            above.pop()
        above.append(index)
        if sought in node.name.casefold() or sought in node.value.casefold() or sought == node.role:
            record = next((each for each in reversed(above[-3:]) if nodes[each].role in _RECORDS), None)
            if record is not None and record not in kept:
                kept.update(_subtree(nodes, record))
            kept.update(above)
    return [nodes[index] for index in sorted(kept)]


def _subtree(nodes: Sequence[Node], top: int) -> range:
    end = top + 1
    while end < len(nodes) and nodes[end].depth > nodes[top].depth:
        end += 1
    return range(top, end)
