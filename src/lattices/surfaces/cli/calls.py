"""Calling a verb from a command that runs locally."""

import os
from typing import Any

from lattices.core.link.errors import LatticesError
from lattices.core.link.hello import chosen_host, greeting
from lattices.core.link.line import Line, decode, request
from lattices.surfaces.cli import show_progress


def call_and_stay(method: str, params: dict[str, Any]) -> tuple[Line, Any]:
    """The result, and the connection, for a caller that goes on listening."""
    line = Line.open(greeting("cli", host=chosen_host()), request(1, method, params))
    while "id" not in (reply := decode(line.receive())):
        if reply["method"] == "$/progress" and os.isatty(2):
            show_progress(reply["params"]["message"])
    if "error" in reply:
        raise LatticesError.from_wire(reply["error"])
    return line, reply["result"]


def call(method: str, params: dict[str, Any]) -> Any:
    line, result = call_and_stay(method, params)
    line.close()
    return result
