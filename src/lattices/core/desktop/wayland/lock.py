"""Whether a Wayland session is locked. The protocol tells only the locker, so this looks for one that is running."""

import asyncio
import contextlib

import psutil

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import LockWatch, Seat

_LOCKERS = ("swaylock", "hyprlock", "gtklock", "waylock")


async def connect(seat: Seat) -> "LockerProcesses":
    return LockerProcesses(seat)


class LockerProcesses(LockWatch):
    def __init__(self, seat: Seat) -> None:
        self._session = {name: seat.env.get(name) for name in ("WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")}

    @property
    def alive(self) -> bool:
        return True

    def close(self) -> None:
        pass

    async def locked(self, monitors: list[Rect]) -> bool:
        return await asyncio.to_thread(lambda: any(map(self._locks, psutil.process_iter())))

    def _locks(self, process: psutil.Process) -> bool:
        with contextlib.suppress(psutil.Error):
            return process.name() in _LOCKERS and self._session.items() <= process.environ().items()
        return False
