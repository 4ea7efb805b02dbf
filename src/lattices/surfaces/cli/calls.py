"""Calling a verb from a command that runs locally."""

import contextlib
from typing import Any

from lattices.core.link.errors import LatticesError
from lattices.core.link.hello import chosen_host, greeting
from lattices.core.link.line import Line, request, unwrap
from lattices.surfaces.cli import reply_on


def call_and_stay(method: str, params: dict[str, Any]) -> tuple[Line, Any]:
    """The result, and the connection, for a caller that goes on listening."""
    line = Line.open(greeting("cli", host=chosen_host()), request(1, method, params))
    return line, unwrap(reply_on(line))


def call(method: str, params: dict[str, Any]) -> Any:
    line, result = call_and_stay(method, params)
    line.close()
    return result


def stop_daemon(params: dict[str, Any]) -> Any:
    """Returns only when the daemon has gone."""
    line, result = call_and_stay("daemon.stop", params)
    with contextlib.closing(line), contextlib.suppress(LatticesError):
        line.receive()
    return result
