"""Waiting for an app to take its keys. It draws only when it has taken them all, which on a busy machine is late."""

import time
from pathlib import Path

from lattices.core.host.pulse import Pulse

#: An app that is hung in a loop looks as busy as one that is taking keys.
_LONGEST_WORK = 30


class Worker:
    """An app's main thread, as the kernel sees it."""

    def __init__(self, pid: int | None) -> None:
        self._status = Path(f"/proc/{pid}/status")
        self._switches: list[str] = []
        self.has_run()

    def has_run(self) -> bool:
        """Whether it ran since this was last asked, or is waiting for a processor or a disk."""
        try:
            lines = self._status.read_text(errors="replace").splitlines()
        except OSError:
            return False
        before, self._switches = self._switches, [line for line in lines if "ctxt_switches" in line]
        return before != self._switches or any(line.startswith(("State:\tR", "State:\tD")) for line in lines)


async def draws(pid: int | None, drawn: Pulse, count: int, patience: float) -> bool:
    """Whether the app draws after beat `count`. Patience starts anew for as long as it keeps working."""
    worker, longest = Worker(pid), time.monotonic() + _LONGEST_WORK
    while not await drawn.after(count, min(longest, time.monotonic() + patience)):
        if time.monotonic() >= longest or not worker.has_run():
            return False
    return True


async def rests(pid: int | None, drawn: Pulse, seconds: float, patience: float) -> None:
    """Wait until the app has neither drawn nor run for so long. Patience counts from its first drawing."""
    worker, deadline = Worker(pid), time.monotonic() + _LONGEST_WORK
    while time.monotonic() < deadline:
        if await drawn.after(drawn.count, time.monotonic() + seconds):
            deadline = min(deadline, time.monotonic() + patience)
        elif not worker.has_run():
            return
