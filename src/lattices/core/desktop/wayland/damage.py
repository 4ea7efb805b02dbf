"""Hearing when part of the screen is drawn anew. One pixel of each frame is copied, for the damage told with it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from lattices.core.api import LatticesError
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.wayland.client import Connection, resolve
from lattices.core.desktop.wayland.outputs import Outputs
from lattices.core.desktop.wayland.protocols import SHM
from lattices.core.desktop.wayland.screencopy import Screencopy
from lattices.core.host.pulse import Pulse

_A_PIXEL = Rect(0, 0, 1, 1)
#: An output that is asleep draws no frame.
_FIRST_FRAME = 0.5


class Damage:
    def __init__(self, connection: Connection) -> None:
        self.outputs = Outputs(connection)
        self._connection = connection
        self._shm = connection.bind(SHM)

    @contextlib.asynccontextmanager
    async def watching(self, area: Rect, *, whole: bool = False) -> AsyncIterator[Pulse]:
        """Beats for each frame that draws some of an area, or with `whole` nearly all of it."""
        pulse, primed = Pulse(), asyncio.get_running_loop().create_future()
        watcher = asyncio.create_task(self._watch(area, 0.8 if whole else 0, pulse, primed))
        try:
            await asyncio.wait([primed, watcher], timeout=_FIRST_FRAME, return_when=asyncio.FIRST_COMPLETED)
            yield pulse
        finally:
            watcher.cancel()

    async def _watch(self, area: Rect, share: float, pulse: Pulse, primed: asyncio.Future[None]) -> None:
        with contextlib.suppress(LatticesError, ValueError):
            output = max(await self.outputs.now(), key=lambda each: (each.frame & area).area)
            area &= output.frame
            with contextlib.closing(Screencopy(self._connection, self._shm)) as frames:
                await frames.copy(output, _A_PIXEL, once_damaged=True)
                resolve(primed, None)
                while True:
                    damage = (await frames.copy(output, _A_PIXEL, once_damaged=True)).damage
                    # Hyprland says only that what was copied is new, and so any frame of that output counts.
                    if not damage or damage == _A_PIXEL or (output.on_desktop(damage) & area).area > share * area.area:
                        pulse.beat()
