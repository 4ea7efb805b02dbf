"""Listing and placing windows."""

import contextlib
import json
import os
import subprocess
import sys

from rig.desktop import Desktop
from rig.sandbox import LATTICES

import lattices
from bench import peers
from bench.harness import Contender


def run(bench):
    with contextlib.closing(Desktop(bench.home.parent)) as desktop:
        os.environ["DISPLAY"] = desktop.display
        with peers.lattices() as ours, peers.cua_driver() as cua, lattices.connect() as sdk:
            windows = []
            for count in (10, 100):
                while len(windows) < count:
                    windows.append(desktop.open_window(f"Document {len(windows)} - Editor", _NET_WM_PID=[os.getpid()]))
                listing(bench, desktop, windows, ours, cua)
                placing(bench, desktop, windows, ours, cua)
                if count == 10:
                    other_surfaces(bench, windows, sdk)


def listing(bench, desktop, windows, ours, cua):
    def retitle(sample):
        desktop.set_title(windows[sample % len(windows)], f"Sample {sample}.")
        desktop.sync()

    def current(sample, result):
        listed = result["structuredContent"]["windows"]
        return len(listed) >= len(windows) and f"Sample {sample}." in json.dumps(listed)

    bench.compare(
        f"List {len(windows)} windows, one just retitled (MCP)",
        Contender("Lattices", lambda _: ours.call("windows_list"), current, retitle),
        Contender("cua-driver", lambda _: cua.call("list_windows"), current, retitle),
        faster=10,
        samples=100,
    )


def placing(bench, desktop, windows, ours, cua):
    mine, theirs = windows[-2:]

    def frame(sample):
        return 100 + 7 * sample, 100 + 3 * sample, 500 + 2 * sample, 400 + sample

    def place(sample):
        return ours.call(
            "windows_place", wid=mine.wid, placement=dict(zip("xywh", frame(sample), strict=True), kind="frame")
        )

    def set_frame(sample):
        edges = dict(zip(("x", "y", "width", "height"), frame(sample), strict=True))
        return cua.call("set_window_frame", pid=os.getpid(), window_id=theirs.wid, **edges)

    def near(sample, result):
        """The peer sizes the window without its decorations."""
        return all(abs(got - wanted) < 40 for got, wanted in zip(desktop.frame_of(theirs), frame(sample), strict=True))

    bench.compare(
        f"Place one of {len(windows)} windows, confirmed (MCP)",
        Contender("Lattices", place, lambda sample, _: desktop.frame_of(mine) == frame(sample)),
        Contender("cua-driver", set_frame, near),
        faster=3,
        samples=100,
    )


def other_surfaces(bench, windows, sdk):
    def command(*argv):
        return lambda _: subprocess.run(argv, capture_output=True, text=True, check=True).stdout

    bench.compare(
        "`lattices windows list`, whole process",
        Contender("Lattices", command(LATTICES, "windows", "list"), lambda _, table: str(windows[0].wid) in table),
        Contender("bare Python", command(sys.executable, "-c", "print(1)"), lambda _, printed: printed == "1\n"),
        within=2,
        samples=100,
    )
    bench.compare(
        "List 10 windows (SDK)",
        Contender("Lattices", lambda _: sdk.windows.list(), lambda _, result: len(result.windows) == len(windows)),
        Contender("`wmctrl -lGp`", command("wmctrl", "-lGp"), lambda _, table: table.count("\n") == len(windows)),
        samples=100,
    )
