"""`lattices bar`: a line about the agents for a status bar, printed again whenever it changes."""

import contextlib
import html
import json
import os
import select
import threading
import time
from collections.abc import Iterator
from typing import Any

import click

from lattices.core.link.dial import running
from lattices.core.link.errors import LatticesError
from lattices.core.link.hello import greeting_without_build
from lattices.core.link.line import Line, decode, request

_RECONNECT_AFTER = 2
_LONGEST_LABEL = 24
_TMUX_STYLES = {"waiting": "fg=black,bg=yellow", "unread": "bold"}


def _follow(line: Line) -> Iterator[dict[str, Any]]:
    line.send(request(0, "daemon.hello", greeting_without_build("cli")))
    line.send(request(1, "events.subscribe", {"events": ["agents.changed"]}))
    while True:
        message = decode(line.receive())
        if message.get("id") == 2:
            yield message.get("result", {})
        elif message.get("id") != 0:
            line.send(request(2, "agents.status", {}))


def _statuses() -> Iterator[dict[str, Any]]:
    """A bar starts no daemon, so one that the person stops stays stopped."""
    while True:
        if connection := running():
            with contextlib.suppress(LatticesError, OSError), contextlib.closing(Line(connection)) as line:
                yield from _follow(line)
        yield {}
        time.sleep(_RECONNECT_AFTER)


def _line(status: dict[str, Any], style: str) -> str:
    from lattices.core.agents.wording import one_line  # too slow for every `--help` to load

    states = status.get("states", {})
    counts = {
        # A request that went back to the agent's own prompt is in no queue, but still waits.
        "waiting": max(status.get("waiting", 0), states.get("waiting_for_approval", 0)),
        "unread": status.get("unread"),
        "running": states.get("running"),
    }
    said = {what: f"{count} {what}" for what, count in counts.items() if count}
    if first := status.get("next"):
        said["waiting"] += f": {one_line(first['label'])[:_LONGEST_LABEL]}"
    if status.get("agents") and not said:
        said["idle"] = f"{status['agents']} idle"
    text, kind = " · ".join(said.values()), next(iter(said), "none")
    if style == "waybar":
        return json.dumps({"text": html.escape(text), "class": kind})
    if style == "tmux":
        return text and f"#[{_TMUX_STYLES.get(kind, 'default')}] {text.replace('#', '##')} #[default]"
    return text


def _end_with_the_reader() -> None:
    """A bar that has gone would otherwise be noticed only at the next change, which may never come."""
    output = select.poll()
    output.register(1, select.POLLHUP | select.POLLERR)
    output.poll()
    os._exit(0)


@click.command()
@click.argument("style", type=click.Choice(["text", "tmux", "waybar"]), default="text")
def bar(style: str) -> None:
    """Print a line about the agents for a status bar, and another whenever it changes."""
    threading.Thread(target=_end_with_the_reader, daemon=True).start()
    shown = None
    for status in _statuses():
        if (line := _line(status, style)) != shown:
            click.echo(shown := line)
