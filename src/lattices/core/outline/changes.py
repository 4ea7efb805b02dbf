"""What differs between two looks at one outline."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lattices.core.outline.nodes import Node, line

_LONGEST = 300
_FOOTER_BYTES = 60


def changes(before: Sequence[Node], after: Sequence[Node], max_bytes: int = 0) -> str:
    """A line for each element that changed (`~`), came (`+`) or went (`-`), in that order. Empty when none did."""
    old, new = _keyed(before), _keyed(after)
    altered = [(was, node) for key, node in new.items() if (was := old.get(key)) and _differ(was, node)]
    came = [node for key, node in new.items() if key not in old]
    went = [node for key, node in old.items() if key not in new]
    lines: list[str] = []
    room = max_bytes - _FOOTER_BYTES
    for text in _lines(altered, came, went):
        room -= len(text.encode(errors="replace")) + 1
        if max_bytes and room < 0:
            lines.append(f"… {len(altered) + len(came) + len(went) - len(lines)} more changes")
            break
        lines.append(text)
    return "\n".join(lines)


def less_remade(before: Sequence[Node], after: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    """Both without the elements that went and came again, alike but for their refs."""
    kept = {each.ref for each in before} & {each.ref for each in after}
    went, came = ({_looks(each) for each in nodes if each.ref not in kept} for nodes in (before, after))
    remade = went & came
    old, new = ([each for each in nodes if each.ref in kept or _looks(each) not in remade] for nodes in (before, after))
    return old, new


def _looks(node: Node) -> tuple[object, ...]:
    return node.role, node.name, node.value, node.states


def _keyed(nodes: Sequence[Node]) -> dict[object, Node]:
    """An element is known by its ref, and one without by its text and how often that text came before."""
    seen: Counter[tuple[str, str]] = Counter()
    keyed: dict[object, Node] = {}
    for node in nodes:
        if node.ref:
            keyed[node.ref] = node
        else:
            seen[text := (node.role, node.name)] += 1
            keyed[text, seen[text]] = node
    return keyed


def _differ(was: Node, now: Node) -> bool:
    return was is not now and (
        was.name != now.name or was.value != now.value or was.states != now.states or was.role != now.role
    )


def _lines(altered: list[tuple[Node, Node]], came: list[Node], went: list[Node]) -> Iterator[str]:
    from rapidfuzz.distance import Prefix

    for was, now in altered:
        same = Prefix.similarity(was.value or was.name, now.value or now.name)
        lost = [state for state in was.states if state not in now.states and "=" not in state]
        lost += ["filled"] * bool(was.value and not now.value)
        yield f"~ {line(now, _LONGEST, same)}" + (f" (no longer {', '.join(lost)})" if lost else "")
    yield from (f"+ {line(node, _LONGEST)}" for node in came)
    yield from (f"- {line(node, _LONGEST // 5)}" for node in went)
