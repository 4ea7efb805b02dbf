"""A harness's tool call as a card that a person can read. Every field of the call shows somewhere on it."""

import difflib
import re
import shlex
from typing import Any

import msgspec

from lattices.core.agents.models import Card, Question

#: Beyond this many lines, an edit is shown as all of the old and all of the new: matching them is quadratic.
_MOST_MATCHED_LINES = 400
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_SUBJECTS = ("url", "query", "file_path", "notebook_path", "path", "pattern")


def card_for(tool: str, given: dict[str, Any]) -> Card:
    rest: dict[str, Any]
    match tool, given:
        case "apply_patch", {"command": str(patch), **rest}:
            summary = f"Edit {', '.join(_PATCHED_FILE.findall(patch))}"
            card = Card(kind="edit", tool=tool, summary=summary, diff=patch)
        case "Edit", {"file_path": str(path), "old_string": str(old), "new_string": str(new), **rest}:
            card = Card(kind="edit", tool=tool, summary=f"Edit {path}", path=path, diff=_diff(old, new))
        case "Write", {"file_path": str(path), "content": str(content), **rest}:
            card = Card(kind="edit", tool=tool, summary=f"Write all of {path}", path=path, diff=_diff("", content))
        case "ExitPlanMode", {"plan": str(plan), **rest}:
            rest.pop("planFilePath", None)
            card = Card(kind="plan", tool=tool, summary="Go ahead with this plan", plan=plan)
        case "AskUserQuestion", {"questions": listed, **rest} if questions := _questions(listed):
            summary = " ".join(each.question for each in questions)
            card = Card(kind="question", tool=tool, summary=summary, questions=questions)
        case _, {"command": str(command), **rest}:
            card = Card(kind="command", tool=tool, summary=command, command=command)
        case _, {"command": list(argv), **rest} if argv and all(isinstance(each, str) for each in argv):
            card = Card(kind="command", tool=tool, summary=shlex.join(argv), command=shlex.join(argv))
        case _:
            rest = dict(given)  # a pattern whose guard failed has still bound it
            subject = next((rest.pop(key) for key in _SUBJECTS if isinstance(rest.get(key), str)), "")
            card = Card(kind="tool", tool=tool, summary=f"{tool} {subject}".strip())
    if isinstance(rest.get("description"), str):
        card.description = rest.pop("description")
    if rest := {key: value for key, value in rest.items() if value is not None and value is not False}:
        card.details = msgspec.json.format(msgspec.json.encode(rest)).decode()
    return card


def _questions(listed: object) -> list[Question]:
    try:
        return msgspec.convert(listed, list[Question])
    except msgspec.ValidationError:
        return []


def _diff(old: str, new: str) -> str:
    # Only \n ends a line: splitlines would swallow the carriage returns and form feeds that are being written.
    before, after = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    if len(before) + len(after) > _MOST_MATCHED_LINES or before == after:
        return "\n".join([*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    return "\n".join(list(difflib.unified_diff(before, after, n=_MOST_MATCHED_LINES, lineterm=""))[3:])
