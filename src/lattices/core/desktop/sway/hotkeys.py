"""Hotkeys as sway bindings that do nothing, and are heard of as events."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from lattices.core.desktop.hotkeys import Chord, Grabs
from lattices.core.desktop.port import Seat
from lattices.core.desktop.sway import config
from lattices.core.desktop.sway.bindings import Bindings

_MARK = "nop lattices-key "


async def connect(seat: Seat) -> "SwayGrabs":
    return await SwayGrabs.open(seat)


class SwayGrabs(Bindings, Grabs):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._wanted: Mapping[Chord, bool] = {}
        self._taken: dict[str, Chord] = {}
        self._bound: set[str] = set()
        self._down: set[Chord] = set()
        self._turn = asyncio.Lock()

    async def take(self, wanted: Mapping[Chord, bool]) -> dict[Chord, str]:
        self._wanted = wanted
        async with self._turn:
            # A second binding would replace the person's, and sway cannot list those that it has.
            file = (await self._ipc.version()).loaded_config_file_name
            theirs = await asyncio.to_thread(config.bound_in, Path(file))
            refused = {each: "sway's config binds it." for each in wanted if config.identity(each.for_i3) in theirs}
            self._taken = {f"{each.keysym}-{'-'.join(each.modifiers)}": each for each in wanted.keys() - refused}
            lines = {
                f"--to-code {flag} {each.for_i3}": f"{_MARK}{edge} {name}"
                for name, each in self._taken.items()
                for flag, edge in [("--no-repeat", "down"), ("--release", "up")][: 1 + wanted[each]]
            }
            # sway crashes when a release's binding is replaced or removed while its key is down.
            awaited = {f"--to-code --release {each.for_i3}" for each in self._down}
            new, old = lines.keys() - self._bound, self._bound - lines.keys() - awaited
            self._bound = self._bound - old | new
            for each in old:
                await self._ipc.run([f"unbindsym {each}"])
            await self._ipc.run([f"bindsym --no-warn {each} {lines[each]}" for each in new])
            return refused

    def _ran(self, command: str) -> None:
        edge, _, name = command.removeprefix(_MARK).partition(" ")
        if chord := self._taken.get(name):
            self._down = {chord} if edge == "down" else set()
            self.hear(chord, edge == "down")

    def _reloaded(self) -> None:
        self._bound = set()
        self._tasks.attempt(self.take(self._wanted))
