"""Whether a Wayland session is locked. The protocol tells only the locker, so this looks for one that is running."""

import asyncio
import contextlib
import os

import psutil

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import LockWatch, Seat

_LOCKERS = (b"swaylock", b"hyprlock", b"gtklock", b"waylock")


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
        return await asyncio.to_thread(lambda: any(self._locks(pid) for pid in os.listdir("/proc") if pid.isdecimal()))

    def _locks(self, pid: str) -> bool:
        with contextlib.suppress(OSError, psutil.Error):
            return _name_of(pid) in _LOCKERS and self._session.items() <= psutil.Process(int(pid)).environ().items()
        return False


def _name_of(pid: str) -> bytes:
    """Every guarded call asks this of every process, and psutil takes several times as long."""
    descriptor = os.open(f"/proc/{pid}/comm", os.O_RDONLY)
    try:
        return os.read(descriptor, 16).rstrip()
    finally:
        os.close(descriptor)
