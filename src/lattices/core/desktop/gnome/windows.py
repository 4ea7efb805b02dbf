"""Windows on GNOME."""

from collections.abc import Callable
from typing import Any

from lattices.core.api import LatticesError
from lattices.core.desktop.gnome import BACKEND
from lattices.core.desktop.gnome.shell import Shell
from lattices.core.desktop.port import Seat
from lattices.core.desktop.scripted import Scripted


async def connect(seat: Seat) -> "GnomeWindows":
    system = GnomeWindows(await Shell.connect(seat))
    await system.begin()
    return system


class GnomeWindows(Scripted):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        shell.on_report, shell.on_end = self._hear, self.ended

    @property
    def alive(self) -> bool:
        return self._shell.alive

    @property
    def description(self) -> str:
        return f"GNOME Shell {self._shell.version}"

    @property
    def capabilities(self) -> frozenset[str]:
        return BACKEND.window_abilities

    def close(self) -> None:
        self._shell.close()

    async def pick(self, on_ready: Callable[[], None]) -> int | None:
        if not await self._shell.ask("picker.begin"):
            raise LatticesError("pointer_busy", "Something else holds the pointer.", "Call again when it has let go.")
        try:
            on_ready()
            point = await self._shell.ask("picker.point", patience=None)
        finally:
            self._shell.tell("picker.close")
        window = self._latest.at(*point) if point else None
        return window.wid if window else None

    async def _order(self, action: str, **arguments: Any) -> Any:
        return await self._shell.ask(f"windows.{action}", **arguments)
