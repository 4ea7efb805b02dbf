"""What Codex and Claude Code say through their hooks and files, and what they take as an answer."""

from typing import Any, Literal

import msgspec

from lattices.core.agents.models import Card, State

Harness = Literal["codex", "claude"]

_STATES: dict[str, State] = {
    "SessionStart": "waiting_for_reply",
    "UserPromptSubmit": "running",
    "PreToolUse": "running",
    "PermissionRequest": "waiting_for_approval",
    "PostToolUse": "running",
    "PostToolUseFailure": "running",
    "Stop": "success",
    "StopFailure": "error",
    "Interrupt": "cancelled",
}
_LONGEST_MESSAGE = 4000


class HookEvent(msgspec.Struct):
    hook_event_name: str
    session_id: str
    cwd: str | None = None
    model: Any = None
    transcript_path: str | None = None
    #: Set when a subagent speaks, under its parent's session id.
    agent_id: str | None = None
    source: Any = None
    permission_mode: str | None = None
    prompt: str | None = None
    tool_name: str = "unknown"
    tool_input: Any = None
    notification_type: str | None = None
    is_interrupt: bool | None = None
    last_assistant_message: str | None = None

    @property
    def state(self) -> State | None:
        if self.notification_type == "permission_prompt":
            return "waiting_for_approval"
        if self.source == "compact":  # a session starts again in the middle of its turn
            return None
        return "cancelled" if self.is_interrupt else _STATES.get(self.hook_event_name)

    @property
    def ends_prompts(self) -> bool:
        """Whether no prompt of an earlier tool call can still be open."""
        return self.hook_event_name in ("UserPromptSubmit", "Stop", "StopFailure", "Interrupt")

    @property
    def arguments(self) -> dict[str, Any]:
        return self.tool_input if isinstance(self.tool_input, dict) else {"input": self.tool_input}

    @property
    def metadata(self) -> dict[str, str]:
        return {key: value for key, value in (("cwd", self.cwd), ("model", self.model)) if value and type(value) is str}


def shortened(message: str | None) -> str | None:
    """An agent's last word, cut from the front: its question comes at the end."""
    return "…" + message[-_LONGEST_MESSAGE:] if message and len(message) > _LONGEST_MESSAGE else message


def verdict(event: HookEvent, card: Card, approved: bool, reason: str | None, answers: list[str]) -> dict[str, Any]:
    """What a permission hook prints."""
    decision: dict[str, Any] = {"behavior": "allow"}
    if not approved:
        decision = {"behavior": "deny", "message": reason or "The person rejected this."}
    elif card.kind == "question":
        answered = {each.question: answer for each, answer in zip(card.questions, answers, strict=True)}
        decision["updatedInput"] = event.arguments | {"answers": answered}
    elif card.kind == "plan":  # Claude Code keeps its own dialog open unless the input comes back
        decision["updatedInput"] = event.arguments
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


class ClaudeStatus(msgspec.Struct, rename="camel"):
    """Claude Code's `sessions/PID.json`. No hook tells of Esc, or of Yes at the keyboard, but this does."""

    session_id: str
    #: idle, busy or waiting.
    status: str
    #: In milliseconds since 1970.
    status_updated_at: float


class _Failure(msgspec.Struct):
    message: str = ""


class _Payload(msgspec.Struct):
    type: str = ""
    error: _Failure | None = None


class _Entry(msgspec.Struct):
    payload: _Payload


def in_codex_transcript(line: bytes) -> tuple[State, str | None] | None:
    """No hook tells that a Codex turn failed, or is over, or that a command approved at the keyboard is under way."""
    try:
        payload = msgspec.json.decode(line, type=_Entry).payload
    except (ValueError, RecursionError):
        return None
    if payload.type == "task_complete":
        return ("error", payload.error.message) if payload.error else ("success", None)
    return ("running", None) if payload.type == "function_call_output" else None
