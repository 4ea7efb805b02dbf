"""When each window last had the focus, since the daemon started."""

import time

from lattices.core.api import Events
from lattices.core.api.services import Resident
from lattices.core.domains.desktop.desks import WindowsChanged


class Attention(Resident):
    woken_by = (WindowsChanged.event,)

    def __init__(self, events: Events) -> None:
        self._active: dict[str, int | None] = {}
        self.left: dict[tuple[str, int | None], float] = {}
        events.listen(self._hear, WindowsChanged.event)

    def _hear(self, name: str, change: WindowsChanged) -> None:
        desktop = change.desktop or ""
        self.left[desktop, self._active.get(desktop)] = time.time()
        self._active[desktop] = change.active
        for wid in change.removed:
            self.left.pop((desktop, wid), None)
