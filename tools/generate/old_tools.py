"""Action's old tool names, which the MCP server lists under ACTION_MCP_TOOL_NAMES=legacy or both."""

import json
from collections.abc import Iterator
from typing import Any

from generate.tools import tool_of
from lattices.core.api.aliases import Alias, aliases


def _several_in_one(name: str, alias: Alias) -> dict[str, Any]:
    """A tool whose one object says which verb it is."""
    choices: dict[str, dict[str, list[Any]]] = {}
    for case in alias.cases:
        for key, value in case.when.items():
            choices.setdefault(key, {"type": "string", "enum": []})["enum"].append(value)
    verbs = ", ".join(case.to for case in alias.cases)
    whole = {"type": "object", "properties": choices, "description": "With that verb's parameters."}
    schema = {"type": "object", "properties": {alias.opened[0]: whole}, "required": alias.opened[:1]}
    return {"name": name, "description": f"Do one act, by one of {verbs}.", "inputSchema": schema}


def _as_it_was(name: str, alias: Alias, method: dict[str, Any]) -> dict[str, Any]:
    tool = tool_of(method)
    if alias.cases and alias.opened:
        return {"replaces": tool["name"], "tool": tool | _several_in_one(name, alias)}
    schema = tool["inputSchema"]
    old_names = {new: old for old, new in alias.renamed.items()}
    properties = {old_names.get(key, key): each for key, each in schema["properties"].items() if key not in alias.fixed}
    for old, values in alias.values.items():
        new_values = method["params"]["properties"][alias.renamed.get(old, old)]["enum"]
        properties[old] = {"type": "string", "enum": [*values, *new_values]}
    required = [old_names.get(key, key) for key in schema.get("required", ()) if key not in alias.fixed]
    if alias.opened:
        properties |= {alias.opened[0]: {"type": "object"}}
    schema = schema | {"properties": properties, "required": required}
    return {"replaces": tool["name"], "tool": tool | {"name": name, "inputSchema": schema}}


def files(api: dict[str, Any]) -> Iterator[tuple[str, str]]:
    methods = {each["method"]: each for each in api["methods"]}
    # Old RPC names have a dot, and the browser's old tools were another server's.
    old = [
        _as_it_was(name, alias, methods[alias.to])
        for name, alias in aliases().items()
        if "." not in name and alias.to in methods and not alias.to.startswith("browser.")
    ]
    yield "src/lattices/surfaces/mcp/old_tools.json", "[\n" + ",\n".join(map(json.dumps, old)) + "\n]\n"
