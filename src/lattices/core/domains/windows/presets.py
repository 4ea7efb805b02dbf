"""Placements that the user has named in grid.json."""

from lattices.core.api import Model, Service
from lattices.core.domains.windows.placement import Fractions, Region, normal_name
from lattices.core.host.configs import ConfigFile
from lattices.core.link import home


class Grid(Model):
    presets: dict[str, Fractions] = {}

    def regions(self) -> dict[str, Region]:
        return {normal_name(name): each.region() for name, each in self.presets.items()}


class Presets(Service):
    def __init__(self) -> None:
        self._file = ConfigFile(home.path("grid.json"), Grid)

    def read(self) -> dict[str, Region]:
        return self._file.read().regions()
