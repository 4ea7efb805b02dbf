"""A process that outlives its starter is known by the file that it keeps locked.

The kernel names a lock's holder and drops the lock when the holder dies, so a recycled pid is never
taken for the process.
"""

import contextlib
import fcntl
import os
import signal
import struct

_FLOCK = struct.Struct("hhqqi4x")


def holder(path: str) -> int | None:
    try:
        with open(path) as file:
            kind, *_, pid = _FLOCK.unpack(fcntl.fcntl(file, fcntl.F_GETLK, _FLOCK.pack(fcntl.F_WRLCK, 0, 0, 0, 0)))
    except FileNotFoundError:
        return None
    return None if kind == fcntl.F_UNLCK else int(pid)


def take_over(path: str) -> None:
    """Hold the lock for the rest of this process's life, after asking any present holder to end."""
    if pid := holder(path):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
    fcntl.lockf(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), fcntl.LOCK_EX)
