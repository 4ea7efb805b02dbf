"""The MCP server's half inside the daemon: run a tool's verb and shape its result."""

import asyncio
import itertools
from pathlib import Path
from typing import Any

import msgspec

from lattices.core.api import Call, LatticesError, Picture, suggest, verb
from lattices.core.api.aliases import aliases
from lattices.core.api.catalogue import catalogue
from lattices.core.api.router import Router
from lattices.core.api.spelling import tool_name
from lattices.surfaces.mcp.server import envelope, failure

_READ_AT_ONCE = 1 << 20


class _AnyCall(msgspec.Struct, forbid_unknown_fields=True):
    method: str
    params: dict[str, Any] = {}


@verb("mcp.call", listing="internal")
async def call_tool(
    call: Call,
    router: Router,
    name: str,
    arguments: dict[str, Any],
    toolsets: list[str] | None = None,
    progress_token: str | int | None = None,
    stateless: bool = False,
    pictures_alone: bool = False,
) -> dict[str, Any]:
    """Call a tool."""
    steps = itertools.count(1)

    def progress(message: str) -> None:
        if progress_token is not None:
            notice = {"progressToken": progress_token, "progress": next(steps), "message": message}
            call.peer.notify("notifications/progress", notice)

    method = _method_of(name, arguments, router, toolsets)
    try:
        if name == "api_call":
            method, arguments = _unwrap(arguments)
        if method == "api.schema":
            arguments = {"brief": True} | arguments
        found, _ = router.resolve(method, arguments)
        if found.listing in ("stream", "internal"):
            raise LatticesError("unsupported", f"MCP cannot carry {found.name}.", "Use the SDK or the CLI.")
        result = await _shaped(await router.run(method, arguments, Call(call.peer, progress)), pictures_alone)
    except LatticesError as error:
        error.candidates = msgspec.to_builtins(error.candidates)
        result = failure(error)
    return result | envelope(stateless)


def _method_of(name: str, arguments: dict[str, Any], router: Router, toolsets: list[str] | None) -> str:
    """The verb or old name behind a tool. An unknown tool is an error of the protocol, not of a tool."""
    spellings = (name.replace("_", "."), name, tool_name(name.removeprefix("action.")))
    method = next((each for each in spellings if each in router.verbs or each in aliases()), None)
    if name == "api_call":
        method = "api.schema"
    if not method:
        tools = [tool_name(each.method) for each in catalogue().methods if each.listing != "stream"]
        message = f"There is no tool {name[:100]!r}."
        raise LatticesError("invalid_params", f"{message} {suggest(name, tools, '')}".strip(), "See tools/list.")
    toolset = router.resolve(method, arguments)[0].name.partition(".")[0]
    if toolsets is not None and toolset not in toolsets:
        raise LatticesError("invalid_params", f"The toolset {toolset} is not enabled.", "Add it to --toolsets.")
    return method


def _unwrap(arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    try:
        inner = msgspec.convert(arguments, _AnyCall)
    except msgspec.ValidationError as error:
        raise LatticesError("invalid_params", f"api_call: {error}.", "It takes method and params.") from None
    return inner.method, inner.params


async def _shaped(result: object, pictures_alone: bool) -> dict[str, Any]:
    """With `pictures_alone`, a result that has a picture comes without its structured form."""
    structured = msgspec.json.encode(result)
    content: list[dict[str, object]] = [
        {"type": "text", "text": str(result) if getattr(result, "is_prose", False) else structured.decode()}
    ]
    if picture := result if isinstance(result, Picture) else getattr(result, "picture", None):
        file = Path(picture.path)
        data = file.read_bytes() if file.stat().st_size < _READ_AT_ONCE else await asyncio.to_thread(file.read_bytes)
        content.insert(0, {"type": "image", "mimeType": "image/png", "data": data})
        if pictures_alone:
            return {"content": content, "isError": False}
    return {"content": content, "structuredContent": msgspec.Raw(structured), "isError": False}
