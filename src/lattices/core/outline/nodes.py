"""An element, and its line."""

from json.encoder import encode_basestring

import msgspec

_DEEPEST_INDENT = 12
_LEAD = 40  # characters shown before the point of interest in a clipped text


class Node(msgspec.Struct, array_like=True, gc=False):
    """One element of an outline, which is a list of them in document order. In JSON it is an array of its fields."""

    #: Such as `e12`. Empty for text that nothing can be done to.
    ref: str
    role: str
    name: str = ""
    value: str = ""
    states: tuple[str, ...] = ()
    depth: int = 0


def line(node: Node, longest: int = 0, around: int = 0) -> str:
    """`[e12] entry "Name" = "Ada" focused`. Texts are quoted as in JSON, so none can pass for another line.

    A name or value of more than `longest` characters is clipped to the part at the index `around`.
    """
    text = f"[{node.ref}] {node.role}" if node.ref else node.role
    if node.name:
        text += " " + _quoted(node.name, longest, 0 if node.value else around)
    if node.value:
        text += " = " + _quoted(node.value, longest, around)
    if node.states:
        text += " " + " ".join(node.states)
    return text


def indent(node: Node) -> str:
    return " " * min(node.depth, _DEEPEST_INDENT)


def _quoted(text: str, longest: int, around: int) -> str:
    if not longest or len(text) <= longest:
        return encode_basestring(text)
    start = max(0, min(around - min(_LEAD, longest // 2), len(text) - longest))
    part = "…" * (start > 0) + text[start : start + longest] + "…" * (start + longest < len(text))
    return f"{encode_basestring(part)} ({len(text)} characters)"
