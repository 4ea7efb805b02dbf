"""Keeps an area within its time and memory, and ends whatever it leaves.

The warden adopts every process whose parent dies, so its descendants are exactly the soak's own processes.
"""

import contextlib
import ctypes
import os
import signal
import time

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_WARDEN = "LATTICES_SOAK_WARDEN"
_warden = int(os.environ.get(_WARDEN, os.getpid()))


def is_watched():
    return _warden != os.getpid()


def own_processes():
    """The living processes that this soak has started, however indirectly, without this one."""
    found = []
    for process in psutil.Process(_warden).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [process] * (process.pid != os.getpid() and process.status() != psutil.STATUS_ZOMBIE)
    return found


def private_bytes(process):
    with contextlib.suppress(psutil.Error):
        memory = process.memory_info()
        return memory.rss - memory.shared
    return 0


def watch(argv, minutes, megabytes):
    """Run a command in a mount namespace of its own. Gives None, or else what went wrong."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    area = os.posix_spawnp("unshare", [*unshare, *argv], os.environ | {_WARDEN: str(os.getpid())})
    started, peak = time.monotonic(), 0
    try:
        while (status := _reap(area)) is None:
            peak = max(peak, sum(map(private_bytes, own_processes())) >> 20)
            if peak > megabytes:
                return f"its processes took {peak} MB, and the cap is {megabytes}"
            if time.monotonic() - started > minutes * 60:
                return f"it was not done in {minutes:g} minutes"
        print(f"{time.monotonic() - started:.0f} s, and at most {peak} MB in all processes", flush=True)
        return "see above" if status else None
    finally:
        _end_everything()


def _reap(area):
    """For two seconds. Gives the area's status once it has ended."""
    for _ in range(20):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == area:
                return ended[1]
        time.sleep(0.1)
    return None


def _end_everything():
    for ending in (signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):
        for process in (left := own_processes()):
            with contextlib.suppress(psutil.Error):
                process.send_signal(ending)
        psutil.wait_procs(left, timeout=10)
