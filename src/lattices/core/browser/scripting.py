"""The caller's JavaScript, run in the page's own world."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from lattices.core.api import LatticesError
from lattices.core.browser.devtools import Json, ProtocolError, Wire
from lattices.core.browser.tab import Tab
from lattices.core.browser.worlds import Element, source

LARGEST_VALUE = 1 << 20
_GROUP = "evaluated"
#: JavaScript would read `{a: 1}` as a block, whose value is 1.
_OBJECT = re.compile(r"""\s*\{\s*(\.\.\.|([\w$]+|"[^"]*"|'[^']*')\s*[:,]).*\}\s*""", re.DOTALL)


async def evaluate(tab: Tab, expression: str, element: Element | None, seconds: float) -> Any:
    """An expression's value as JSON. A function is called, with the element if there is one."""
    world = element.world if element else await tab.top()
    await world.do("viewport")  # which refuses the pages that agents may not use
    wire, where = world.wire, {"contextId": tab.frames.page_worlds[world.frame]} if element else {}
    expression = f"({expression})" if _OBJECT.fullmatch(expression) else expression
    with _releasing(wire):
        how = {"replMode": True, "awaitPromise": True, "userGesture": True, "timeout": 1000 * seconds}
        found = _unless_thrown(
            await wire.send("Runtime.evaluate", expression=expression, objectGroup=_GROUP, **how, **where)
        )
        if "objectId" not in found:
            return _bounded(found.get("value", found.get("unserializableValue")))
        arguments = [{"objectId": found["objectId"]}]
        if element:
            node = await world.backend_node(element.number)
            resolved = await wire.send("DOM.resolveNode", backendNodeId=node, objectGroup=_GROUP)
            arguments.append({"objectId": resolved["object"]["objectId"]})
        call = {"objectId": found["objectId"], "functionDeclaration": source("result"), "arguments": arguments}
        text = _unless_thrown(await wire.send("Runtime.callFunctionOn", **call, awaitPromise=True, userGesture=True))
    return msgspec.json.decode(_bounded(text.get("value", "null")))


async def why_false(tab: Tab, expression: str) -> str | None:
    """None when the expression is true. One that throws is not true yet, unless it can never run."""
    try:
        value = await evaluate(tab, expression, None, 5)
    except LatticesError as error:
        if error.code != "script_error" or "SyntaxError" in error.message:
            raise
        return f"the expression still throws {error.message}"
    return "the expression is still false" if value in (None, False, "", "NaN") else None


@contextlib.contextmanager
def _releasing(wire: Wire) -> Iterator[None]:
    try:
        yield
    except ProtocolError as error:
        if str(error) not in ("Execution was terminated", "Internal error"):
            raise
        raise LatticesError(
            "timeout", "The script ran too long and was stopped.", "Raise waitMs, or do less."
        ) from None
    finally:
        wire.send("Runtime.releaseObjectGroup", objectGroup=_GROUP)


def _unless_thrown(reply: Json) -> Json:
    if details := reply.get("exceptionDetails"):
        thrown = details.get("exception", {})
        message = str(thrown.get("description") or thrown.get("value") or details["text"])
        raise LatticesError("script_error", message.partition("\n    at ")[0][:1000], "Mend the expression.")
    return reply["result"]  # type: ignore[no-any-return]


def _bounded(value: Any) -> Any:
    if isinstance(value, str) and len(value) > LARGEST_VALUE:
        raise LatticesError("result_too_large", f"The value is over {LARGEST_VALUE >> 20} MiB.", "Return a part of it.")
    return value
