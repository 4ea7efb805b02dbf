"""The toolsets: one generated file per domain, read only when it is asked for."""

import os

from lattices.core.link.line import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = os.path.join(os.path.dirname(__file__), "tools")


def names() -> list[str]:
    return sorted(name.removesuffix(".json") for name in os.listdir(_FOLDER))


def tools(toolset: str, *, rare: bool) -> "list[dict[str, Any]]":
    with open(os.path.join(_FOLDER, f"{toolset}.json"), "rb") as file:
        listed = decode(file.read())
    return [*listed["common"], *(listed["rare"] if rare else ())]


def with_old_names(listed: "list[dict[str, Any]]", chosen: list[str]) -> "list[dict[str, Any]]":
    """ACTION_MCP_TOOL_NAMES=both adds Action's old names, plain and dotted; `legacy` lists them instead of the new."""
    wanted = os.environ.get("ACTION_MCP_TOOL_NAMES")
    if wanted not in ("legacy", "both"):
        return listed
    with open(os.path.join(os.path.dirname(__file__), "old_tools.json"), "rb") as file:
        old = [each for each in decode(file.read()) if each["replaces"].partition("_")[0] in chosen]
    replaced = {each["replaces"] for each in old} if wanted == "legacy" else set()
    tools = {tool["name"]: tool for tool in listed if tool["name"] not in replaced}
    for tool in (each["tool"] for each in old):
        for name in (tool["name"], f"action.{tool['name'].replace('_', '.')}"):
            tools[name] = tool | {"name": name}
    return list(tools.values())
