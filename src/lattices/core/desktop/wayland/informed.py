"""Hands for a desktop where only the compositor's window table says where input would go."""

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.hands import Hands, Point, focus_lost
from lattices.core.desktop.port import WindowSystem, window_closed
from lattices.core.desktop.scene import Window


class InformedHands(Hands):
    def __init__(self, system: WindowSystem) -> None:
        self.system = system

    @property
    def capabilities(self) -> frozenset[str]:
        return frozenset({"pointer", "keyboard", "clipboard"})

    async def surface(self, window: Window) -> Rect:
        if content := (await self.system.scene()).contents.get(window.wid):
            return content
        raise window_closed(window)

    async def reaches(self, window: Window, point: Point) -> bool:
        scene = await self.system.scene()
        there = scene.at(*point)
        if not there or there.wid != window.wid:
            return False
        # Panels lie over all but a full-screen window.
        areas = (each.frame if there.state == "fullscreen" else each.visible_frame for each in scene.displays)
        return any(area.contains(*point) for area in areas)

    async def require_focus(self, window: Window, done: int, total: int) -> None:
        if (await self.system.scene()).active != window.wid:
            raise focus_lost(window, done, total)
