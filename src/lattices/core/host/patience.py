"""Waiting for another program. On a busy machine, its silence means little until it has had its turn to run."""

import contextlib
import time

from lattices.core.host.pulse import Pulse

_STEP = 0.1
#: The most that is added for a program that keeps working.
MOST_EXTRA = 10


class Patience:
    """A deadline that is put off for as long as a process, or one that it started, runs or waits for a processor."""

    def __init__(self, seconds: float, pid: int | None, most_extra: float = MOST_EXTRA) -> None:
        self.deadline = time.monotonic() + seconds
        self._latest = self.deadline + most_extra
        self._pid = pid

    async def after(self, pulse: Pulse, count: int) -> bool:
        """Wait for a beat beyond `count`. False when the deadline came first."""
        while True:
            began = time.monotonic()
            if await pulse.after(count, min(self.deadline, began + _STEP)):
                return True
            if not self.allow_for(time.monotonic() - began):
                return False

    def allow_for(self, seconds: float) -> bool:
        """After a silence of so many seconds: whether any time is left."""
        if self._pid and self.deadline < self._latest and _is_working(self._pid):
            self.deadline = min(self._latest, max(self.deadline + seconds, time.monotonic() + _STEP))
            return True
        return time.monotonic() < self.deadline


def _is_working(pid: int) -> bool:
    import psutil

    working = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    with contextlib.suppress(psutil.Error):
        app = psutil.Process(pid)
        return app.status() in working or any(each.status() in working for each in app.children(recursive=True))
    return False
