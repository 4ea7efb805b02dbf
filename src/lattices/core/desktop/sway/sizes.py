"""What is known of the sizes that each window accepts. sway does not tell an app's limits."""

from collections import defaultdict
from collections.abc import Container

from lattices.core.desktop.geometry import Rect


class Sizes:
    def __init__(self) -> None:
        self._had: defaultdict[int, set[tuple[int, int]]] = defaultdict(set)
        self._particular: set[int] = set()

    def has(self, wid: int, frame: Rect) -> None:
        self._had[wid].add((frame.w, frame.h))

    def refused(self, wid: int) -> None:
        self._particular.add(wid)

    def is_safe(self, wid: int, frame: Rect) -> bool:
        """A size that the window has had, or one between such sizes if it has never turned any down."""
        had = self._had[wid]
        if not had or wid in self._particular:
            return (frame.w, frame.h) in had
        widths, heights = zip(*had, strict=True)
        return bool(min(widths) <= frame.w <= max(widths) and min(heights) <= frame.h <= max(heights))

    def keep_only(self, wids: Container[int]) -> None:
        for closed in [wid for wid in self._had if wid not in wids]:
            del self._had[closed]
            self._particular.discard(closed)
