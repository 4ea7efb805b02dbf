"""Hotkeys as accelerators that our extension grabs. It gives them back when the connection ends."""

from collections.abc import Mapping

from lattices.core.api import LatticesError
from lattices.core.desktop.gnome import setup
from lattices.core.desktop.gnome.shell import Shell
from lattices.core.desktop.hotkeys import Chord, Grabs
from lattices.core.desktop.port import Seat


async def connect(seat: Seat) -> "GnomeGrabs":
    return GnomeGrabs(await Shell.connect(seat))


def _accelerator(chord: Chord) -> str:
    return "".join(f"<{each}>" for each in chord.modifiers) + chord.xkb_name


class GnomeGrabs(Grabs):
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._chords: dict[str, Chord] = {}
        shell.on_key, shell.on_end = self._hear, lambda: self.on_end()

    @property
    def alive(self) -> bool:
        return self._shell.alive

    def close(self) -> None:
        self._shell.close()

    async def take(self, wanted: Mapping[Chord, bool]) -> dict[Chord, str]:
        self._chords |= {_accelerator(each): each for each in wanted}
        try:
            refused = await self._shell.ask("keys.take", wanted={_accelerator(each): wanted[each] for each in wanted})
        except LatticesError as error:
            raise setup.outdated() if error.code == "desktop_refused" else error from None
        return {self._chords[each]: "GNOME has it, or the layout lacks the key." for each in refused}

    def _hear(self, accelerator: str, down: bool) -> None:
        self.hear(self._chords[accelerator], down)
