"""The one error that every surface reports."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

#: The code for a call that a process on its way out did not run, and which is therefore safe to send again.
RETIRING = "retiring"
_RPC_CODES = {
    "parse_error": -32700,
    "invalid_request": -32600,
    "message_too_large": -32600,
    "unknown_method": -32601,
    "invalid_params": -32602,
    "internal_error": -32603,
}


class LatticesError(Exception):
    """A failed call: a stable `code`, what happened, a `hint` at what to do next, and perhaps `candidates`."""

    def __init__(self, code: str, message: str, hint: str = "", candidates: "Sequence[Any]" = ()) -> None:
        super().__init__(code, message, hint, candidates)
        self.code = code
        self.message = message
        self.hint = hint
        self.candidates = list(candidates)

    def __str__(self) -> str:
        from lattices.core.link.inert import inert

        return inert(f"{self.message} {self.hint}".strip())

    def data(self) -> "dict[str, Any]":
        data: dict[str, Any] = {"code": self.code, "message": self.message, "hint": self.hint}
        if self.candidates:
            data["candidates"] = self.candidates
        return data

    def to_wire(self) -> "dict[str, Any]":
        return {"code": _RPC_CODES.get(self.code, -32000), "message": self.message, "data": self.data()}

    @classmethod
    def from_wire(cls, error: "dict[str, Any]") -> "LatticesError":
        return cls(**error["data"])


def not_run() -> LatticesError:
    return LatticesError(RETIRING, "The process is stopping and did not run the call.", "Call again.")


def lost(name: str) -> LatticesError:
    """The error for calls that were in flight when the daemon or a helper went away."""
    return LatticesError(
        "daemon_lost" if name == "daemon" else "helper_crashed",
        f"The {name} process ended before it answered, so the call may or may not have run.",
        f"The next call starts it again. Its log is log/{name}.log in the Lattices home.",
    )


def missing_harness(harness: str) -> LatticesError:
    package = {"claude": "@anthropic-ai/claude-code", "codex": "@openai/codex"}[harness]
    return LatticesError("missing_program", f"{harness} is not on PATH.", f"Run: npm i -g {package}")
