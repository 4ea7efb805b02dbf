"""Regular expressions that people write. `re` cannot be stopped once it backtracks, and holds every thread meanwhile.

RE2 would need no time limit, but has no lookahead, which Pad-Lattice's profiles use.
"""

import re

from lattices.core.link.errors import LatticesError

#: Of processor time, for one text.
_MOST_SECONDS = 0.5
_LARGEST = 10_000
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]?|\{\d+|.", re.DOTALL)


def check(pattern: str) -> None:
    """Raises a ValueError with the reason, unless `found` can use it."""
    import regex

    if len(pattern) > _LARGEST or _written_out(pattern) > _LARGEST:
        raise ValueError("it is too large")
    try:
        re.compile(pattern)  # the syntax is Python's: `regex` adds recursion, which can fill the memory
        regex.compile(pattern, regex.IGNORECASE)
    except (re.error, regex.error, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None


def found(pattern: str, text: str) -> bool:
    """Whether it matches anywhere, in either letter case. Other threads run meanwhile."""
    import regex

    try:
        return bool(regex.search(pattern, text, regex.IGNORECASE, concurrent=True, timeout=_MOST_SECONDS))
    except TimeoutError:
        message = f"The regular expression {pattern[:60]!r} takes too long to match."
        raise LatticesError("invalid_config", message, "Rewrite it with no repeat inside a repeat.") from None


def _written_out(pattern: str) -> int:
    """About how large it is once compiled, which makes a copy for each repeat that must match."""
    groups, last = [0], 0
    for token in _TOKEN.findall(pattern):
        if token == "(":
            groups.append(0)
        elif token == "+" or (token[0] == "{" and token[1:]):
            groups[-1] += last * int(token[1:10] or 1)
        else:
            last = groups.pop() if token == ")" and groups[1:] else 1
            groups[-1] += last
    return sum(groups)
