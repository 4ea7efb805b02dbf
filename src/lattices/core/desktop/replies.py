"""The JSON that a window manager answers with."""

from typing import TypeVar

import msgspec

from lattices.core.api import LatticesError

T = TypeVar("T")

_HINT = "Report it with the program's version, and meanwhile use a hidden desktop."


def decoded(answer: bytes, kind: type[T], sender: str, hint: str = _HINT) -> T:
    """They copy titles and the names of workspaces into it byte for byte, so it need not be UTF-8."""
    try:
        return msgspec.json.decode(answer.decode(errors="replace"), type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise not_understood(sender, str(error), hint) from None


def not_understood(sender: str, why: str, hint: str = _HINT) -> LatticesError:
    return LatticesError("unsupported", f"{sender}'s answer is not understood: {why[:200]}.", hint)
