"""A Wayland desktop and Openbox side by side, each with its own daemon and the same windows."""

import contextlib
import json
import os
import subprocess

from rig.sandbox import LATTICES
from rig.x11_session import Openbox

from bench import peers
from bench.harness import Contender

WINDOWS = 10


def session_of(desktop):
    return {name: value for name, value in desktop.env.items() if name not in ("HOME", "PATH")}


class Side:
    def __init__(self, name, desktop, server):
        self.name, self.desktop, self.server = name, desktop, server
        self.windows = [desktop.open_window(f"Document {number}.") for number in range(WINDOWS)]
        self.moved = self.windows[-1]
        self.wid = server.call("windows_get", title=self.moved.title)["structuredContent"]["wid"]

    def retitle(self, sample):
        self.windows[0].retitle(f"Sample {sample}.")

    def listing(self, name=None, act=None):
        def current(sample, result):
            return f"Sample {sample}." in (text := json.dumps(result)) and self.moved.title in text

        return Contender(name or self.name, act or (lambda _: self.server.call("windows_list")), current, self.retitle)

    def placing(self, frame_of):
        def place(sample):
            placement = dict(zip("xywh", frame_of(sample), strict=True), kind="frame")
            return self.server.call("windows_place", wid=self.wid, placement=placement)

        def placed(sample, result):
            return result["structuredContent"]["verified"] and self.moved.seen.listed == frame_of(sample)

        return Contender(self.name, place, placed, lambda _: self.moved.report)

    def pressing(self):
        def press(_):
            return self.server.call("computer_click", wid=self.wid, label="Press me")

        return Contender(self.name, press, lambda sample, _: self.moved.report["presses"] == sample + 1)


@contextlib.contextmanager
def beside_x11(bench, rig):
    """Yields the desktop's side, Openbox's, and cua-driver on the desktop."""
    with contextlib.ExitStack() as stack:
        desktop, openbox = (stack.enter_context(contextlib.closing(each())) for each in (rig, Openbox))
        x11 = dict.fromkeys(session_of(desktop), "") | session_of(openbox) | {"LATTICES_HOME": f"{bench.home}-x11"}
        os.environ.update(session_of(desktop))
        desktop.welcome()
        for env in (x11, {}):
            stop = [LATTICES, "daemon", "stop", "--all"]
            stack.callback(subprocess.run, stop, env=os.environ | env, stdout=subprocess.DEVNULL, check=True)
        ours = Side("Lattices", desktop, stack.enter_context(peers.lattices()))
        theirs = Side("Lattices on X11", openbox, stack.enter_context(peers.lattices(env=x11)))
        yield ours, theirs, stack.enter_context(peers.cua_driver({"CUA_DRIVER_RS_ENABLE_WAYLAND": "1"}))


_SIZES = {
    "by turns small and large": lambda sample: (100, 100, 500, 400) if sample % 2 else (300, 200, 800, 500),
    "at a new size between those": lambda sample: (100 + 7 * sample, 100 + sample, 502 + 2 * sample, 401 + sample),
    "larger than it has ever been": lambda sample: (100 + 7 * sample, 100 + sample, 802 + 2 * sample, 501 + sample),
}


def windows(bench, title, ours, x11, cua):
    bench.compare(f"{title}: list {WINDOWS} windows (MCP)", ours.listing(), x11.listing(), within=2, samples=60)
    peer = ours.listing("cua-driver", lambda _: cua.call("list_windows"))
    bench.compare(f"{title}: list {WINDOWS} windows (MCP)", ours.listing(), peer, faster=2, samples=20)
    for what, frame_of in _SIZES.items():
        bench.compare(f"{title}: place a window, {what} (MCP)", ours.placing(frame_of), x11.placing(frame_of), within=2)
    bench.compare(f"{title}: press by label (MCP)", ours.pressing(), x11.pressing(), samples=20)
