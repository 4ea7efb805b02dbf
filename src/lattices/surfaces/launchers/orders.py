"""Collecting what the daemon wants launched. Only an order's id is typed into a shell, never a prompt."""

import contextlib
import os

from lattices.core.link.hello import greeting
from lattices.core.link.line import Line, request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FLAG = "--order="


def claim(order: str, *, installed: bool) -> "dict[str, Any]":
    asking = request(1, "agents.claim", {"order": order, "installed": installed})
    with contextlib.closing(Line.open(greeting("launcher"), asking)) as line:
        claimed: dict[str, Any] = line.result()
    os.chdir(claimed["folder"])
    os.environ.update(claimed["variables"], PWD=claimed["folder"])
    return claimed


def on_desktop(env: dict[str, str], desktop: dict[str, str]) -> dict[str, str]:
    """An empty variable of the desktop's is one to unset."""
    return {name: value for name, value in (env | desktop).items() if desktop.get(name) != ""}
