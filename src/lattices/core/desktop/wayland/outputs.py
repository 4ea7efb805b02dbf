"""The compositor's outputs, and where each lies on the desktop."""

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.wayland.client import Connection, Proxy
from lattices.core.desktop.wayland.wire import Interface

_OUTPUT = Interface("wl_output", "release", "geometry:iiiiissi mode:uiii")
_LAYOUT = Interface("zxdg_output_manager_v1", "destroy get_xdg_output:no")
_LOGICAL = Interface("zxdg_output_v1", "destroy", "logical_position:ii logical_size:ii")
_CURRENT_MODE = 1


class Output:
    def __init__(self, proxy: Proxy, layout: Proxy) -> None:
        self.proxy = proxy
        self.frame = Rect(0, 0, 0, 0)
        #: Quarter turns, plus four when it is mirrored.
        self.transform = 0
        self._mode = (0, 0)
        proxy.on = {"geometry": self._turned, "mode": self._set_mode}
        layout.make("get_xdg_output", _LOGICAL, proxy).on = {
            "logical_position": self._moved,
            "logical_size": self._sized,
        }

    @property
    def is_plain(self) -> bool:
        """Whether its own pixels are the desktop's: neither scaled nor turned."""
        return not self.transform and self._mode == (self.frame.w, self.frame.h)

    def on_desktop(self, pixels: Rect) -> Rect:
        """Where some of its own pixels lie. On a turned output, anywhere."""
        if self.transform:
            return self.frame
        scale = self.frame.w / self._mode[0]
        sides = (round(side * scale) for side in (pixels.x, pixels.y, pixels.right, pixels.bottom))
        return Rect.between(*sides).moved(self.frame.x, self.frame.y)

    def _turned(self, *geometry: int) -> None:
        self.transform = geometry[-1]

    def _set_mode(self, flags: int, width: int, height: int, _refresh: int) -> None:
        if flags & _CURRENT_MODE:
            self._mode = (width, height)

    def _moved(self, x: int, y: int) -> None:
        self.frame = Rect(x, y, self.frame.w, self.frame.h)

    def _sized(self, width: int, height: int) -> None:
        self.frame = Rect(self.frame.x, self.frame.y, width, height)


class Outputs:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._layout = connection.bind(_LAYOUT, 2)
        self._known: dict[int, Output] = {}

    async def now(self) -> list[Output]:
        wayland = self._connection
        await wayland.roundtrip()
        while new := [n for n, (name, _) in wayland.globals.items() if name == _OUTPUT.name and n not in self._known]:
            self._known |= {number: Output(wayland.bind(_OUTPUT, 2, number=number), self._layout) for number in new}
            await wayland.roundtrip()
        self._known = {number: each for number, each in self._known.items() if number in wayland.globals}
        return [each for each in self._known.values() if each.frame.area]
