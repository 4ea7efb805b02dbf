"""Where a clause sends something: a position, a display, a space."""

from lattices.core.phrases.tokens import number_in
from lattices.core.phrases.world import OpenWindow, UnsureError, World

_TWO_THIRDS = {"left": "3x1:1,1-2,1", "right": "3x1:2,1-3,1", "top": "1x3:1,1-1,2", "bottom": "1x3:1,2-1,3"}
_ROWS, _COLUMNS, _SIZES = ("top", "bottom"), ("left", "right", "center"), ("half", "third", "quarter", "two-thirds")


def position(words: list[str]) -> str:
    """The placement that these place words make, in whatever order they were said."""
    said = set(words)
    rows, columns, sizes = ([each for each in group if each in said] for group in (_ROWS, _COLUMNS, _SIZES))
    edge = "-".join(rows + columns)
    if len(said) == 1 and not sizes:
        return words[0]
    if max(len(rows), len(columns), len(sizes)) == 1 and len(rows + columns + sizes) == len(said):
        corner = bool(rows and columns)
        match sizes:
            case ["third"] if edge:
                return f"{edge}-third"
            case [] if corner and columns == ["center"]:
                return f"{edge}-third"
            case ["two-thirds"] if edge in _TWO_THIRDS:
                return _TWO_THIRDS[edge]
            case ["quarter"] if edge in _TWO_THIRDS:
                return f"{edge}-quarter"
            case ["half"] if edge in _TWO_THIRDS:
                return edge
            case [] | ["quarter"] if corner and columns != ["center"]:
                return edge
    raise UnsureError(f"Where is “{' '.join(words)}”? Say left, top right, center third, maximize or the like.")


def display(said: str, world: World, window: OpenWindow | None) -> int:
    """People count monitors from 1. Verbs count displays from 0, so "display 1" can be either."""
    count, first, number = len(world.displays), said.partition(" ")[0], number_in(said)
    choices = [f"monitor {each + 1}" for each in range(count)]
    if first in ("left", "right") and len({x for x, _ in world.displays}) > 1:
        return world.displays.index((min if first == "left" else max)(world.displays))
    if first in ("main", "primary") or number == 0:
        return 0
    if (first == "next" and count > 1) or (first == "other" and count == 2):
        return ((window.display if window else 0) + 1) % count
    number = 2 if first == "secondary" else number
    if number and number <= count and not (first == "display" and number < count):
        return number - 1
    raise UnsureError(f"Which monitor is “{said}”? There {'is one' if count == 1 else f'are {count}'}.", choices)


def space(said: str, world: World) -> int | str:
    """A space's id, or next or previous. One that is called by a number is meant before the one at that place."""
    number = number_in(said)
    if number is None:
        return said.partition(" ")[0]
    called = [each for each in world.spaces if each.name.partition(":")[0] == str(number)]
    numbered = any(each.name[:1].isdigit() for each in world.spaces)
    if found := called or ([] if numbered or not number else world.spaces[number - 1 : number]):
        return int(found[0].id)
    raise UnsureError(f"Which workspace is “{said}”?", [each.name for each in world.spaces])
