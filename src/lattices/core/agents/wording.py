"""Agents and requests as plain text. Nothing is cut from a request, and nothing in it can hide or move text."""

import re
import unicodedata
from collections.abc import Sequence

from lattices.core.agents.models import AgentInfo, AgentRequest, State

STATE_WORDS: dict[State, str] = {
    "running": "running",
    "waiting_for_reply": "idle",
    "user_typing": "typing",
    "waiting_for_approval": "needs approval",
    "success": "done",
    "error": "failed",
    "cancelled": "stopped",
}
NO_AGENTS = "No agents. Start one with `lattices claude` or `lattices codex`."
_UNUSUAL = re.compile(r"[^\n\t -~]")
#: Marks and letters that draw nothing: Unicode's default ignorables, and the blank Braille cell.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0000-\U000e0fff]"
)
_EMOJI_SELECTOR = "\ufe0f"


def _spelt_out(found: re.Match[str]) -> str:
    character, at = found[0], found.start()
    if character == _EMOJI_SELECTOR and at and unicodedata.category(found.string[at - 1]) == "So":
        return character
    hidden = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp", "Zs") or _BLANK.match(character)
    return f"⟨U+{ord(character):04X}⟩" if hidden else character


def visible(text: str) -> str:
    """Text with its control, bidirectional and zero-width characters and its odd spaces spelt out."""
    return _UNUSUAL.sub(_spelt_out, text)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "⏎").replace("\t", " ")


def body_of(request: AgentRequest) -> str:
    """Everything that the person must read before answering."""
    parts = [] if request.questions else [request.summary]
    for each in request.questions:
        options = [
            f"  {number}. {option.label}" + (f": {option.description}" if option.description else "")
            for number, option in enumerate(each.options, 1)
        ]
        parts.append("\n".join([each.question + " (any number of these)" * each.multi_select, *options]))
    parts += [each.rstrip("\n") for each in (request.diff, request.plan, request.details) if each]
    return visible("\n".join(parts))


def heading_of(request: AgentRequest) -> str:
    parts = (request.label, request.tool, request.cwd, request.description)
    return one_line(" · ".join(each for each in parts if each))


def request_text(request: AgentRequest) -> str:
    return f"{request.id}  {heading_of(request)}\n    " + body_of(request).replace("\n", "\n    ")


def _row(agent: AgentInfo, label_width: int = 0) -> str:
    number = "-" if agent.slot is None else agent.slot + 1
    state = STATE_WORDS[agent.shown] + " (unread)" * bool(agent.unread)
    mark = ">" if agent.selected else " "
    return f"{mark}{number}  {one_line(agent.label):{label_width}}  {state:15}  {one_line(agent.id)}"


def agent_text(agent: AgentInfo) -> str:
    message = [visible(agent.message)] if agent.message else []
    return "\n\n".join([_row(agent), *message, *map(request_text, agent.requests)])


def roll_text(agents: Sequence[AgentInfo], queue: Sequence[AgentRequest]) -> str:
    if not agents:
        return NO_AGENTS
    width = min(40, max(len(each.label) for each in agents))
    return "\n\n".join(["\n".join(_row(each, width) for each in agents), *map(request_text, queue)])
