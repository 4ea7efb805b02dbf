"""One name's spelling on each surface, and the names nearest to a misspelt one."""

import difflib
import re
from collections.abc import Iterable, Sequence

_LONGEST_NAME = 100


def snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])([A-Z])", r"_\1", name).lower()


def kebab(name: str) -> str:
    return snake(name).replace("_", "-")


def tool_name(method: str) -> str:
    return method.replace(".", "_")


def nearest(word: str, names: Iterable[str], cutoff: float = 0.6) -> list[str]:
    folded = {name.casefold(): name for name in names}
    return [folded[match] for match in difflib.get_close_matches(word[:_LONGEST_NAME].casefold(), folded, 3, cutoff)]


def did_you_mean(matches: Sequence[str], otherwise: str) -> str:
    return f"Did you mean {matches[0]}?" if matches else otherwise


def suggest(word: str, names: Iterable[str], otherwise: str) -> str:
    """A hint that names the nearest real name, or `otherwise` when none is near."""
    return did_you_mean(nearest(word, names), otherwise)
