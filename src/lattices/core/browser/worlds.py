"""Our scripts in a page: one isolated world in each frame, and the refs of the elements that it has named."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from lattices.core.api import LatticesError
from lattices.core.browser.devtools import Json, ProtocolError, Wire
from lattices.core.outline import Node

T = TypeVar("T")

NAME = "lattices"
_RIDER_SECONDS = 0.005
_PARTS = ("tree", "roles", "names", "walk", "watch", "aim", "fields", "markdown", "storage", "calls")
_HINTS = {
    "stale_ref": "Take a new snapshot, and use its refs.",
    "element_covered": "Deal with what covers it first.",
    "element_disabled": "Do what the page needs to enable it.",
    "element_not_visible": "Open or hover over whatever reveals it.",
    "focus_lost": "Fill it again, or fill what has the focus.",
    "not_editable": "Name a field, a list or a checkbox.",
    "option_not_found": "Give an option's text or value.",
    "invalid_params": "Mend it and call again.",
    "person_only": "Ask them to do it.",
    "page_error": "Reload the page, or use browser.evaluate.",
}


@cache
def source(name: str) -> str:
    return (Path(__file__).parent / "page" / f"{name}.js").read_text("utf-8")


@cache
def scripts(*, for_agent: bool) -> tuple[str, str]:
    """What runs in the isolated world of each new document, and what in the page's own."""
    parts = [*map(source, _PARTS), "muteOurOwn();" if for_agent else ""]
    return "(() => {\n" + "\n".join(parts) + "})();", source("hooks")


class _Answer(msgspec.Struct):
    value: msgspec.Raw = msgspec.Raw(b"null")
    refusal: dict[str, str] | None = None


class World:
    """It lives as long as its document. The script numbers elements from 1; refs come from the session's counter."""

    def __init__(self, wire: Wire, frame: str, context: Json, mint: Callable[[], str], *, for_agent: bool) -> None:
        self.wire = wire
        self.frame = frame
        self.id: int = context["id"]
        self.unique_id: str = context["uniqueId"]
        self.numbers: dict[str, str] = {}
        self._refs: dict[str, str] = {}
        self._riders: list[tuple[str, tuple[object, ...]]] = []
        self._mint = mint
        self._for_agent = for_agent

    def ref(self, number: str) -> str:
        if not (ref := self._refs.get(number)):
            ref = self._refs[number] = self._mint()
            self.numbers[ref] = number
        return ref

    def with_refs(self, nodes: list[Node]) -> list[Node]:
        for node in nodes:
            node.ref = self.ref(node.ref)
        return nodes

    def spelt(self, message: str) -> str:
        """A script's message, with refs for the numbers that it mentions."""
        return re.sub(r"\[#([0-9]+)\]", lambda found: f"[{self.ref(found[1])}]", message)

    def tell(self, name: str, *arguments: object) -> Awaitable[Json]:
        """Send a call of `calls.js` now. Its answer need not be awaited."""
        first, self._riders = self._riders, []
        call = {"value": [name, arguments, self._for_agent, first]}
        return self._run("(call) => lattices.call(...call)", call, awaitPromise=True)

    def tell_soon(self, name: str, *arguments: object) -> None:
        """A call that cannot fail rides with the next one, since each costs the browser half a millisecond."""
        if not self._riders:
            asyncio.get_running_loop().call_later(_RIDER_SECONDS, self._send_riders, self._riders)
        self._riders.append((name, arguments))

    def _send_riders(self, riders: list[tuple[str, tuple[object, ...]]]) -> None:
        if riders is self._riders:
            name, arguments = riders.pop()
            self.tell(name, *arguments)

    async def ask(self, kind: type[T], name: str, *arguments: object) -> T:
        answer = msgspec.json.decode(_result(await self.tell(name, *arguments))["value"], type=_Answer)
        if answer.refusal:
            code = answer.refusal["code"]
            raise LatticesError(code, self.spelt(answer.refusal["message"]), _HINTS[code])
        return msgspec.json.decode(answer.value, type=kind)

    async def do(self, name: str, *arguments: object) -> None:
        await self.ask(msgspec.Raw, name, *arguments)

    async def backend_node(self, number: str) -> int:
        handle = _result(await self._run("(number) => lattices.elementOf(number)", {"value": number}))["objectId"]
        described = self.wire.send("DOM.describeNode", objectId=handle)
        self.wire.send("Runtime.releaseObject", objectId=handle)
        return int((await described)["node"]["backendNodeId"])

    async def hand_over(self, function: str, backend_node: int) -> Any:
        """Call one of the script's functions with a node that Chrome has named."""
        resolved = await self.wire.send("DOM.resolveNode", backendNodeId=backend_node, executionContextId=self.id)
        handle = resolved["object"]["objectId"]
        called = self._run(f"(node) => lattices.{function}(node)", {"objectId": handle})
        self.wire.send("Runtime.releaseObject", objectId=handle)
        return _result(await called).get("value")

    async def open_declared_roots(self) -> bool:
        """Give the script the closed shadow roots that it suspects and cannot see. False when there are none."""
        depth = {"serialization": "deep", "additionalParameters": {"maxNodeDepth": 0, "includeShadowTree": "none"}}
        suspects = _result(await self._run("() => lattices.takeSuspects()", serializationOptions=depth))
        self.wire.send("Runtime.releaseObject", objectId=suspects["objectId"])
        roots = [
            root["value"]
            for each in suspects["deepSerializedValue"]["value"]
            if (root := each["value"].get("shadowRoot"))
        ]
        closed = [each["backendNodeId"] for each in roots if each.get("mode") == "closed"]
        for root in closed:
            await self.hand_over("adoptRoot", root)
        return bool(closed)

    def _run(self, function: str, *arguments: Json, **options: object) -> Awaitable[Json]:
        where = {"uniqueContextId": self.unique_id, "functionDeclaration": function, "arguments": arguments}
        return self.wire.send("Runtime.callFunctionOn", **where, **options)


def _result(reply: Json) -> Json:
    if "exceptionDetails" in reply:
        raise ProtocolError(reply["result"].get("description", "The script failed."))
    return reply["result"]  # type: ignore[no-any-return]


class Element(NamedTuple):
    world: World
    number: str
