"""Two people's changes to one text. Pure."""

from difflib import SequenceMatcher
from typing import NamedTuple


class Change(NamedTuple):
    """Lines that take the place of those from `start` up to `end`."""

    start: int
    end: int
    lines: tuple[str, ...]


def _shared(one: list[str], other: list[str]) -> int:
    unlike = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unlike, min(len(one), len(other)))


def changes(old: list[str], new: list[str]) -> list[Change]:
    # Most changes are small, and difflib is quadratic.
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    found = []
    for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "replace" and end - start == last - first:
            found += [Change(head + start + n, head + start + n + 1, (new[first + n],)) for n in range(end - start)]
        elif kind != "equal":
            found.append(Change(head + start, head + end, tuple(new[first:last])))
    return found


def merged(base: str, ours: str, theirs: str) -> str:
    """Both sets of changes to `base`. Where both rewrote a line, both versions stay."""
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    old, *sides = (each.split("\n") if each else [] for each in (base, ours, theirs))
    both = dict.fromkeys(change for side in sides for change in changes(old, side))
    lines: list[str] = []
    at = 0
    for change in sorted(both, key=lambda each: (each.start, each.end > each.start)):
        lines += *old[at : change.start], *change.lines
        at = max(at, change.end)
    return "\n".join(lines + old[at:])
