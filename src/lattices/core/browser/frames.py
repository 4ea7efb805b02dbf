"""A tab's frames, in whichever process each runs, and the world that we have in each."""

from collections.abc import Callable

from lattices.core.browser import worlds
from lattices.core.browser.devtools import Json, ProtocolError, Wire
from lattices.core.browser.worlds import Element, World


class Frames:
    def __init__(self, top: str, mint: Callable[[], str], *, for_agent: bool) -> None:
        self.top = top
        self.worlds: dict[str, World] = {}
        #: The ids of the pages' own worlds, where `browser.evaluate` runs.
        self.page_worlds: dict[str, int] = {}
        self._parents: dict[str, str] = {}
        self._owners: dict[str, Element] = {}
        self._mint = mint
        self._for_agent = for_agent

    def heard(self, wire: Wire, method: str, params: Json) -> None:
        match method:
            case "Runtime.executionContextCreated":
                self._created(wire, params["context"])
            case "Runtime.executionContextDestroyed":
                gone = params["executionContextUniqueId"]
                self.worlds = {frame: each for frame, each in self.worlds.items() if each.unique_id != gone}
            case "Runtime.executionContextsCleared" | "detached":
                self.worlds = {frame: each for frame, each in self.worlds.items() if each.wire is not wire}
            case "Page.frameAttached":
                self._parents[params["frameId"]] = params["parentFrameId"]
            case "Page.frameNavigated" if params["frame"]["id"] == self.top:
                self._parents.clear()
                self._owners.clear()
                self.page_worlds.clear()
            case "Page.frameDetached" if params["reason"] == "remove":
                for table in (self._parents, self._owners, self.worlds, self.page_worlds):
                    table.pop(params["frameId"], None)

    def _created(self, wire: Wire, context: Json) -> None:
        frame = context.get("auxData", {}).get("frameId")
        if context["name"] == worlds.NAME:
            self.worlds[frame] = World(wire, frame, context, self._mint, for_agent=self._for_agent)
        elif frame and context["auxData"].get("isDefault"):
            self.page_worlds[frame] = context["id"]

    def all(self) -> list[World]:
        """The top frame's world comes first."""
        return sorted(self.worlds.values(), key=lambda each: each.frame != self.top)

    def inside(self, world: World) -> list[World]:
        return [each for frame, each in self.worlds.items() if self._parents.get(frame) == world.frame]

    async def owner(self, world: World) -> Element:
        """The iframe element that holds a world."""
        if not (parent := self.worlds.get(self._parents.get(world.frame, ""))):
            raise ProtocolError("The frame has gone.")
        known = self._owners.get(world.frame)
        if not known or known.world is not parent:
            node = (await parent.wire.send("DOM.getFrameOwner", frameId=world.frame))["backendNodeId"]
            known = self._owners[world.frame] = Element(parent, await parent.hand_over("numberOf", node))
        return known

    def element(self, ref: str) -> Element | None:
        return next((Element(each, each.numbers[ref]) for each in self.worlds.values() if ref in each.numbers), None)
