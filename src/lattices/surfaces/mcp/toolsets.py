"""The toolsets: one generated file per domain, read only when it is asked for."""

import os

from lattices.core.link.line import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = os.path.join(os.path.dirname(__file__), "tools")


def names() -> list[str]:
    return sorted(name.removesuffix(".json") for name in os.listdir(_FOLDER))


def tools(toolset: str, *, rare: bool) -> "list[dict[str, Any]]":
    with open(os.path.join(_FOLDER, f"{toolset}.json"), "rb") as file:
        listed = decode(file.read())
    return [*listed["common"], *(listed["rare"] if rare else ())]
