"""Which element a label means."""

import re
from collections.abc import Callable, Sequence

from lattices.core.link.errors import LatticesError
from lattices.core.outline.nodes import Node, line

Preference = Callable[[Node], object]

_MOST_CANDIDATES = 10
_NEAREST = 5
_LONGEST = 200
_AS_TYPED = str.maketrans("’‘“”–—", "''\"\"--")
_TRIMMINGS = " .…:*"


def plain(label: str) -> str:
    """A label as a person would say it: in any case, without spare spaces or a closing colon, star or ellipsis."""
    folded = " ".join(label.casefold().translate(_AS_TYPED).split())
    return folded.rstrip(_TRIMMINGS) or folded


def labelled(nodes: Sequence[Node], label: str, role: str | None = None, *, loosely: bool = False) -> list[Node]:
    """The elements named exactly so, or else plainly so, or else, `loosely`, with a name that begins with those words.

    Nothing looser is offered: "Save" must never mean "Don't save".
    """
    wanted = plain(label)
    word = re.split("[ '\"-]", wanted)[0]
    named = [each for each in nodes if each.name and word in each.name.casefold() and role in (None, each.role)]
    return (
        [each for each in named if each.name == label]
        or [each for each in named if plain(each.name) == wanted]
        or [each for each in named if loosely and plain(each.name).startswith(wanted + " ")]
    )


def one_labelled(
    nodes: Sequence[Node],
    label: str,
    role: str | None = None,
    *,
    prefer: Sequence[Preference] = (),
    loosely: bool = False,
) -> Node:
    """The one element that a label means. Each preference in turn narrows several, unless it would leave none."""
    matches = labelled(nodes, label, role, loosely=loosely)
    for preference in prefer:
        matches = [each for each in matches if preference(each)] or matches
    if not matches:
        raise not_found(nodes, label, role)
    if len(matches) > 1:
        raise ambiguous(matches, label)
    return matches[0]


def ambiguous(matches: Sequence[Node], label: str) -> LatticesError:
    hint = f"Name one by its ref: {'; '.join(line(each, 60) for each in matches[:_NEAREST])}."
    return LatticesError(
        "ambiguous_target", f"{len(matches)} elements match {label[:100]!r}.", hint, _candidates(matches)
    )


def nearest_labels(nodes: Sequence[Node], label: str) -> list[Node]:
    from rapidfuzz import fuzz, process

    names = {each.name[:_LONGEST].casefold(): each for each in reversed(nodes) if each.name}
    sought = label[:_LONGEST].casefold()
    near = process.extract(sought, list(names), scorer=fuzz.ratio, limit=_NEAREST, score_cutoff=40)
    holding = sorted((name for name in names if sought in name), key=len)[:_NEAREST]
    ranked = [name for name, score, _ in near if score >= 75] + holding + [name for name, _, _ in near]
    return [names[name] for name in dict.fromkeys(ranked)][:_NEAREST]


def not_found(nodes: Sequence[Node], label: str, role: str | None = None) -> LatticesError:
    near = nearest_labels(nodes, label)
    hint = f"The nearest: {'; '.join(line(each, 60) for each in near)}." if near else "Look again to see what is there."
    message = f"No {role[:40] if role else 'element'} is labelled {label[:100]!r}."
    return LatticesError("element_not_found", message, hint, _candidates(near))


def _candidates(nodes: Sequence[Node]) -> list[dict[str, str]]:
    return [{"ref": each.ref, "role": each.role, "name": each.name[:80]} for each in nodes[:_MOST_CANDIDATES]]
