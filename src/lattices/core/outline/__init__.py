"""What a window or a web page holds, as compact text: one element a line. Nothing here does I/O."""

from lattices.core.outline.changes import changes
from lattices.core.outline.labels import labelled, nearest_labels, not_found, one_labelled
from lattices.core.outline.nodes import Node, line
from lattices.core.outline.pages import Page, found, page

__all__ = [
    "Node",
    "Page",
    "changes",
    "found",
    "labelled",
    "line",
    "nearest_labels",
    "not_found",
    "one_labelled",
    "page",
]
