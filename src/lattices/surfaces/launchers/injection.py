"""The arguments that give one agent process our hooks. No file of the user's is edited, and their hooks still run."""

import json
import os
import shlex
import shutil
import sys
from typing import Any

from lattices.core.link.errors import LatticesError

_SHARED = ("SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop", "SessionEnd")
_EVENTS = {"codex": (*_SHARED, "Interrupt"), "claude": (*_SHARED, "PostToolUseFailure", "StopFailure", "Notification")}
#: How long a harness lets a hook run, in seconds. A request stays answerable for a week.
_TIMEOUTS = {"PermissionRequest": 7 * 24 * 3600, "SessionEnd": 3, "Interrupt": 3}
_USUAL_TIMEOUT = 10


def _hooks(harness: str) -> dict[str, list[Any]]:
    """The same for every run, since Codex asks the person to trust each hook that has changed."""
    beside = os.path.join(os.path.dirname(os.path.realpath(sys.argv[0])), "lattices-hook")
    command = shlex.join([shutil.which(beside) or "lattices-hook", harness])
    return {
        event: [{"hooks": [{"type": "command", "command": command, "timeout": _TIMEOUTS.get(event, _USUAL_TIMEOUT)}]}]
        for event in _EVENTS[harness]
    }


def _take(words: list[str], flags: tuple[str, ...], start: str = "") -> tuple[list[str], list[str]]:
    """The values of a flag that begin with `start`, and the other words."""
    values: list[str] = []
    rest, due = [], words[::-1]
    while due and due[-1] != "--":
        word = due.pop()
        flag, equals, value = word.partition("=")
        if flag in flags and equals and value.startswith(start):
            values.append(value)
        elif word in flags and due and due[-1].startswith(start):
            values.append(due.pop())
        else:
            rest.append(word)
    return values, rest + due[::-1]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}={_toml(each)}" for key, each in value.items()) + "}"
    return f"[{','.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


def for_codex(words: list[str]) -> list[str]:
    """A later -c replaces an earlier one, so hooks that the user gives in that way are joined to ours."""
    import tomllib

    overrides = []
    for event, groups in _hooks("codex").items():
        theirs, words = _take(words, ("-c", "--config"), f"hooks.{event}=")
        try:
            groups = [*(tomllib.loads(theirs[-1])["hooks"][event] if theirs else ()), *groups]
            overrides += ["-c", f"hooks.{event}={_toml(groups)}"]
        except (ValueError, TypeError, RecursionError) as error:
            raise LatticesError("invalid_params", f"hooks.{event} cannot be read: {error}.", "Mend it.") from None
    return ["--enable", "hooks", *overrides, *words]


def for_claude(words: list[str]) -> list[str]:
    """Claude Code reads only its last --settings, so the user's own are joined to ours."""
    theirs, words = _take(words, ("--settings",))
    if not theirs:
        return ["--settings", json.dumps({"hooks": _hooks("claude")}), *words]
    try:
        settings = json.loads(theirs[-1] if theirs[-1].lstrip().startswith("{") else _read(theirs[-1]))
        for event, groups in _hooks("claude").items():
            settings.setdefault("hooks", {}).setdefault(event, []).extend(groups)
    except (OSError, ValueError, AttributeError, RecursionError) as error:
        raise LatticesError("invalid_params", f"--settings cannot be read: {error}.", "Mend it.") from None
    # Settings can hold keys, which must not stand on a command line. This file goes with the process.
    private = os.memfd_create("settings", 0)
    os.write(private, json.dumps(settings).encode())
    return ["--settings", f"/proc/{os.getpid()}/fd/{private}", *words]


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
