"""What screen memory costs while nothing is drawn."""

import contextlib
import os
import time

import psutil
from rig.apps import Apps
from rig.desktop import Desktop
from rig.tmux import tmux
from rig.waiting import eventually

import lattices
from bench.workspace.footprint import megabytes, wakeups

_TO_SETTLE, _STILL = 5, 15


def run(bench):
    with contextlib.closing(Desktop(bench.home.parent)) as desktop:
        os.environ["DISPLAY"] = desktop.display
        apps = Apps(desktop)
        apps.mousepad("walrus")
        # The status line's clock would draw once a minute.
        tmux("new-session", "-d", "echo penguin; cat", ";", "set", "status", "off")
        apps.open("xterm", "-e", "tmux", "attach", env={"TMUX_TMPDIR": os.environ["TMUX_TMPDIR"]})
        apps.xterm("echo marmalade; cat", "-fa", "DejaVu Sans Mono", "-fs", "14", "-geometry", "40x6")
        with lattices.connect() as sdk:
            sdk.ocr.enable()
            eventually(lambda: {each.source for each in sdk.ocr.history().results} == {"accessibility", "tmux", "ocr"})
            status = sdk.daemon.status()
            measure(bench, status.pid, status.helpers["action"].pid)


def measure(bench, daemon, action):
    def used():
        return [(sum(psutil.Process(each).cpu_times()[:2]), wakeups(each)) for each in (daemon, action)]

    time.sleep(_TO_SETTLE)
    before = used()
    time.sleep(_STILL)
    seconds, woken = (sum(now[at] - then[at] for now, then in zip(used(), before, strict=True)) for at in (0, 1))
    work = f"Screen memory on, three windows still for {_STILL} seconds: daemon and Action"
    bench.report(work, f"{seconds * 1000:.0f} ms of CPU, {woken} wakeups", "", "", "none", woken == 0)
    size = megabytes(daemon)
    result = f"{size + megabytes(action):.0f} MB with Action"
    bench.report("Daemon's memory with screen memory on", f"{size:.1f} MB", "", result, "60 MB", size <= 60)
