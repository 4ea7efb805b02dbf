"""The MCP toolsets and the CLI's list of verbs."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from lattices.core.api.signatures import Signature
from lattices.core.api.spelling import tool_name
from lattices.core.domains.browser.access import Element, Page
from lattices.core.domains.computer.spots import Where
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.windows.targets import Target

TOOLSETS = "src/lattices/surfaces/mcp/tools"

_API_CALL = {
    "name": "api_call",
    "description": "Call a verb that has no tool of its own. api_schema describes them all.",
    "inputSchema": {
        "type": "object",
        "properties": {
            "method": {"type": "string", "description": "Such as daemon.status."},
            "params": {"type": "object"},
        },
        "required": ["method"],
    },
    "annotations": {"readOnlyHint": False, "destructiveHint": True},
}
# They only arrange what is open, and history.undo takes that back. Codex asks the person before any other change.
_CLOSED_WORLD = ("windows.", "layout.", "spaces.", "tabs.", "solo.")
# The router checks these anyway; in a tool list they only cost tokens.
_UNSAID = ("minimum", "maximum", "minLength", "maxLength", "examples", "format", "pattern")
# Most tools name a window and a desktop in the same way, which the server's instructions explain.
_SAID_ONCE = {
    each.description
    for shared in (Target, Desk, Where, Page, Element)
    for each in Signature(shared.provide).parameters.values()
}
# These tell a model nothing that the parameter's name and values do not.
_PLAIN = {
    *("Which one.", "Which way.", "The note.", "The session.", "Width.", "Height.", "Top edge.", "Its slots."),
    *("Any text.", "What to show.", "How it went.", "Its words.", "Only failures.", "What to close.", "How many."),
}


def _lean(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_lean(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _listed(value) if key == "properties" else _lean(value)
        for key, value in schema.items()
        if key not in _UNSAID and not (key == "default" and value is False)
    }


def _listed(properties: dict[str, Any]) -> dict[str, Any]:
    listed = {name: _lean(each) for name, each in properties.items() if not each.get("rare")}
    return {
        name: {key: each[key] for key in each if key != "description"}
        if each.get("description") in _SAID_ONCE | _PLAIN
        else each
        for name, each in listed.items()
    }


def _hints(method: dict[str, Any]) -> dict[str, bool]:
    if not method["changes"]:
        return {"readOnlyHint": True}
    closed = method["method"].startswith(_CLOSED_WORLD) and not method["destructive"]
    return {"readOnlyHint": False, "destructiveHint": method["destructive"]} | (
        {"openWorldHint": False} if closed else {}
    )


def tool_of(method: dict[str, Any]) -> dict[str, Any]:
    return {
        "name": tool_name(method["method"]),
        "description": " ".join([method["useWhen"], *method["details"]]),
        "inputSchema": {"properties": {}} | _lean(method["params"]),
        "annotations": _hints(method),
    }


def _one_a_line(values: list[Any]) -> str:
    return "[" + ",".join(f"\n{json.dumps(each, ensure_ascii=False)}" for each in values) + "\n]"


def files(api: dict[str, Any]) -> Iterator[tuple[str, str]]:
    toolsets: dict[str, dict[str, list[Any]]] = defaultdict(lambda: {"common": [], "rare": []})
    for method in api["methods"]:
        if method["who"] == "anyone" and method["listing"] != "stream":
            toolsets[method["method"].partition(".")[0]][method["listing"]].append(tool_of(method))
    toolsets["api"]["common"].append(_API_CALL)
    for name, listed in toolsets.items():
        yield (
            f"{TOOLSETS}/{name}.json",
            f'{{"common": {_one_a_line(listed["common"])}, "rare": {_one_a_line(listed["rare"])}}}\n',
        )

    wanted = ("method", "useWhen", "details", "params", "positional", "examples")
    verbs = [{key: method[key] for key in wanted} for method in api["methods"]]
    yield "src/lattices/surfaces/cli/verbs.json", _one_a_line(verbs) + "\n"
