"""How much an agent may do unasked, so that one that it starts gets no more."""

from typing import Literal

import msgspec

from lattices.core.agents.harnesses import Harness

#: Nothing but read; change its own project; or whatever it likes.
Liberty = Literal["asks", "edits", "free"]

_OF_CLAUDE: dict[str | None, Liberty] = {"acceptEdits": "edits", "auto": "edits", "bypassPermissions": "free"}
_OF_CODEX: dict[str, Liberty] = {"workspace-write": "edits", "danger-full-access": "free"}
_CODEX_ASKS = ["--ask-for-approval", "on-request", "-c", 'approvals_reviewer="user"']
_FLAGS: dict[tuple[Harness, Liberty], list[str]] = {
    ("claude", "asks"): ["--permission-mode", "default"],
    ("claude", "edits"): ["--permission-mode", "acceptEdits"],
    ("codex", "asks"): ["--sandbox", "read-only", *_CODEX_ASKS],
    ("codex", "edits"): ["--sandbox", "workspace-write", *_CODEX_ASKS],
}
#: Marks the line of Codex's transcript that holds a turn's settings. Inside a text, its quotes would be escaped.
TURN_CONTEXT = b'"type":"turn_context"'


class _Sandbox(msgspec.Struct):
    type: str


class _Context(msgspec.Struct):
    sandbox_policy: _Sandbox


class _Entry(msgspec.Struct):
    payload: _Context


def of_claude(permission_mode: str | None) -> Liberty:
    return _OF_CLAUDE.get(permission_mode, "asks")


def of_codex(turn_context: bytes) -> Liberty:
    """Its hooks' `permission_mode` will not do: that says bypassPermissions of a sandbox that never asks."""
    try:
        return _OF_CODEX.get(msgspec.json.decode(turn_context, type=_Entry).payload.sandbox_policy.type, "asks")
    except ValueError:
        return "asks"


def limiting(harness: Harness, liberty: Liberty) -> list[str]:
    """With none, the person's own settings decide."""
    return list(_FLAGS.get((harness, liberty), ()))
