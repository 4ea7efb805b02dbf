"""Starting Blink again while something of its should be on the screen."""

from collections.abc import Callable

from lattices.core.api import Call, Service
from lattices.core.domains.canvas.blink import Blink, Screen
from lattices.core.domains.desktop.desks import Desks


class Reviver(Service):
    def __init__(self, blink: Blink, desks: Desks) -> None:
        self._blink, self._desks = blink, desks
        #: Each says whether a desktop has something to show.
        self.reasons: list[Callable[[str], bool]] = []
        blink.on_crash.append(self._crashed)

    async def screen(self, desktop: str) -> Screen:
        """That very desktop's, and never a hidden one in place of the person's."""
        return self._blink.at(await self._desks.named(Call.by_nobody(), desktop))

    def revive(self, desktop: str) -> None:
        async def start() -> None:
            await (await self.screen(desktop)).connect()

        self._blink.in_background(start())

    def _crashed(self, screen: Screen) -> None:
        if any(each(screen.seat.name) for each in self.reasons):
            self.revive(screen.seat.name)
