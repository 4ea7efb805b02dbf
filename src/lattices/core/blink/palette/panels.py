"""The palette and the map, of which one at most is open."""

from functools import cached_property

from lattices.core.api import Service
from lattices.core.blink.map.window import ScreenMap
from lattices.core.blink.palette.window import Palette
from lattices.core.blink.shell import Shell
from lattices.core.domains.palette.serving import Mapped
from lattices.core.domains.palette.verbs import Opening, PaletteState


class Panels(Service):
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._palette = Palette(shell)

    @cached_property
    def _map(self) -> ScreenMap:
        return ScreenMap(self._shell)

    @property
    def _map_is_open(self) -> bool:
        return "_map" in vars(self) and self._map.isVisible()

    def state(self) -> PaletteState:
        if not self._palette.isVisible():
            return PaletteState(False, self._map_is_open)
        finder = self._palette.finder
        rows = finder.rows.entries[max(0, finder.rows.currentIndex().row()) :]
        return PaletteState(True, False, finder.box.text(), [each.title for each in rows])

    def prepare(self) -> PaletteState:
        self._palette.prepare()
        return self.state()

    def show_palette(self, opening: Opening, query: str | None) -> PaletteState:
        """With no query, it toggles."""
        if self._map_is_open:
            self._map.hide()
        if query is None and self._palette.isVisible():
            self._palette.dismiss()
        else:
            self._palette.open(opening, query or "")
        return self.state()

    def toggle_map(self, mapped: Mapped) -> PaletteState:
        self._palette.dismiss()
        if self._map_is_open:
            self._map.hide()
        else:
            self._map.open(mapped)
        return self.state()
