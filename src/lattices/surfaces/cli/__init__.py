"""The `lattices` command. For a verb it hands its arguments to the daemon and prints what comes back."""

import os
import sys
import time

from lattices.core.link.errors import LatticesError
from lattices.core.link.hello import HOST_VARIABLE, chosen_host, greeting
from lattices.core.link.line import Line, decode, encode, request, unwrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: Seconds of silence after which a call shows that it is still going.
_TICK = 1
#: Commands that own the terminal or must work without a daemon. `local.py` defines them.
LOCAL = {
    ("start",),
    ("dev",),
    ("mcp",),
    ("doctor",),
    ("setup",),
    ("uninstall",),
    ("bar",),
    ("completion",),
    ("help",),
    ("daemon", "stop"),
    ("events", "subscribe"),
    ("pad", "demo"),
    ("pad", "show"),
}
#: Those of them that `--host` applies to. The rest act on this machine.
_ANY_HOST = {("mcp",), ("completion",), ("help",), ("daemon", "stop"), ("events", "subscribe")}
_LAUNCHERS = ("claude", "codex", "codex-exec")
ABOUT_FLAGS = {"--help", "-h", "--version"}


def main() -> int:
    words = sys.argv[1:]
    if words[:2] == ["action", "mcp"]:
        del words[0]
    try:
        words = _without_host(words)
        if words == ["relay"]:
            from lattices.surfaces import relay

            return relay.serve()
        if words == ["mcp"]:
            from lattices.surfaces.mcp.server import serve

            return serve()
        if words and words[0] in _LAUNCHERS:
            from lattices.surfaces.launchers import launch

            launch(words[0], words[1:])
        if words == ["agents"]:
            if os.isatty(0) and os.isatty(1) and not chosen_host():
                from lattices.surfaces.cli.live import show

                return show()
            words.append("list")
        if _runs_locally(words):
            from lattices.surfaces.cli.local import run

            return run(words)
        os._exit(forward(words))  # taking Python apart would add a fifth to the call
    except LatticesError as error:
        sys.stderr.write(complaint(error, as_json=wants_json(words)))
        return 2 if error.code == "bad_usage" else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 141


def _without_host(words: list[str]) -> list[str]:
    """Take `--host NAME` from before the command, or from among the flags of `mcp`, into the environment."""
    flags = (at for at, word in enumerate(words) if word.partition("=")[0] == "--host")
    at = next(flags, None)
    if at is None or not (words[0] == "mcp" or words[:at] in ([], ["--json"])):
        if _is_among(LOCAL - _ANY_HOST, words):
            os.environ.pop(HOST_VARIABLE, None)
        return words
    given, rest = words[at].split("=", 1), words[at + 1 :]
    host = given[1] if len(given) > 1 else rest.pop(0) if rest else ""
    if not host:
        raise LatticesError("bad_usage", "--host needs a name.", "Give what you would give ssh.")
    words = words[:at] + rest
    if chosen_host(host) and words and (words[0] in _LAUNCHERS or _is_among(LOCAL - _ANY_HOST, words)):
        message = f"`lattices {words[0]}` runs on the machine whose terminal it has."
        raise LatticesError("bad_usage", message, f"Run: ssh -t {host} lattices {words[0]}")
    os.environ[HOST_VARIABLE] = host
    return words


def wants_json(words: list[str]) -> bool:
    return "--json" in words or words[:1] == ["call"] or words[:2] == ["action", "call"]


def _is_among(commands: set[tuple[str, ...]], words: list[str]) -> bool:
    command = tuple(".".join(word for word in words[:3] if word != "--json").split("."))
    return not commands.isdisjoint((command[:1], command[:2]))


def _runs_locally(words: list[str]) -> bool:
    return (
        _is_among(LOCAL, words)
        or not ABOUT_FLAGS.isdisjoint(words[: words.index("--")] if "--" in words else words)
        or "_LATTICES_COMPLETE" in os.environ
    )


def forward(words: list[str]) -> int:
    width = (os.get_terminal_size().columns or 80) if os.isatty(1) else 0
    params = {"words": words, "width": width, "colour": bool(width) and not os.environ.get("NO_COLOR")}
    try:
        line = Line.open(greeting("cli", host=chosen_host()), request(1, "cli.run", params))
    except UnicodeEncodeError:
        raise LatticesError("invalid_params", "An argument is not UTF-8.", "Retype it, or rename the file.") from None
    printed = unwrap(reply_on(line))
    stream = sys.stderr if printed["status"] else sys.stdout
    stream.buffer.write(printed["text"].encode())
    stream.flush()
    return int(printed["status"])


def reply_on(line: Line) -> "Any":
    """The reply to a call. Meanwhile a terminal is shown its progress and, once it is slow, how long it has taken."""
    watched, drawn, began = os.isatty(2), None, time.monotonic()
    line.socket.settimeout(_TICK if watched else None)
    try:
        while True:
            try:
                if "id" in (message := decode(line.receive())):
                    return message
                if watched and message["method"] == "$/progress":
                    drawn = _show_progress(message["params"]["message"])
            except TimeoutError:
                if _in_front():
                    drawn = drawn or ""
                    print(f"{drawn} {time.monotonic() - began:.0f} s…".lstrip(), end="\x1b[K\r", file=sys.stderr)
    finally:
        line.socket.settimeout(None)
        if drawn is not None:
            print(end="\x1b[K", file=sys.stderr, flush=True)


def _in_front() -> bool:
    try:
        return os.tcgetpgrp(2) == os.getpgrp()
    except OSError:
        return False


def _show_progress(message: str) -> str | None:
    """A message that ends in a percentage is a bar, which the next one draws over. Returns such a one."""
    from lattices.core.link.inert import inert

    unfinished = message.endswith("%") and not message.endswith("100%")
    print(inert(message), end="\x1b[K\r" if unfinished else "\x1b[K\n", file=sys.stderr, flush=True)
    return inert(message) if unfinished else None


def complaint(error: LatticesError, *, as_json: bool) -> str:
    from lattices.core.link.inert import inert, inert_json

    if as_json:
        return inert_json(encode(error.data()).decode())
    choices = [" ".join(map(str, each.values())) for each in error.candidates if isinstance(each, dict)]
    lines = [f"lattices: {error.message} ({error.code})", error.hint, *(f"  {each}" for each in choices)]
    return inert("\n".join(filter(None, lines)) + "\n")
