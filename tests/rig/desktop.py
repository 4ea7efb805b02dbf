"""An X server with a window manager, looked at through python-xlib."""

import contextlib
import itertools
import json
import os
import select
import signal
import subprocess
from typing import NamedTuple

from Xlib import X, Xatom, Xutil, display, error
from Xlib.protocol import event

from rig.waiting import eventually

# Each test process has display numbers of its own. With the first free one, a daemon that had lost its X server
# would find another test's in its place.
_FIRST = 100 + os.getpid() % 500 * 100
_NUMBERS = (n for n in itertools.cycle(range(_FIRST, _FIRST + 100)) if not os.path.exists(f"/tmp/.X11-unix/X{n}"))


class Rect(NamedTuple):
    x: int
    y: int
    w: int
    h: int

    @classmethod
    def of(cls, frame):
        """From an SDK result or a JSON one."""
        return cls(**frame) if isinstance(frame, dict) else cls(frame.x, frame.y, frame.w, frame.h)


class Desktop:
    def __init__(self, folder, manager="openbox", size="1920x1080", monitors=()):
        self.manager = manager
        self.processes = []
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "XDG_RUNTIME_DIR": str(folder), "LANG": "C.UTF-8"}
        flags = ("-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset")
        for _ in range(5):  # another process may take the number first
            self.server = self.start("Xvfb", f":{next(_NUMBERS)}", *flags)
            if number := self.server.stdout.readline().strip():
                break
        self.display = self.env["DISPLAY"] = f":{number}"
        for index, (x, y, w, h) in enumerate(monitors):
            self.run("xrandr", "--setmonitor", f"M{index}", f"{w}/1x{h}/1+{x}+{y}", "none" if index else "screen")
        self.x = display.Display(self.display)
        self.root = self.x.screen().root
        if manager == "openbox":
            self.window_manager = self.start("openbox", "--sm-disable", "--startup", "echo ready")
            self.window_manager.stdout.readline()
        elif manager == "i3":
            (folder / "i3.conf").write_text("# i3 config file (v4)\nfont pango:monospace 8\nfocus_follows_mouse no\n")
            self.window_manager = self.start("i3", "-c", str(folder / "i3.conf"))
            eventually(lambda: self.numbers(self.root, "_NET_NUMBER_OF_DESKTOPS") and self.numbers(self.root, "I3_PID"))
        elif manager == "xfwm4":
            self.window_manager = self.start("dbus-run-session", "--", "xfwm4", "--sm-client-disable", "--vblank=off")
            eventually(lambda: self.numbers(self.root, "_NET_NUMBER_OF_DESKTOPS"))
        elif manager == "bspwm":
            self.window_manager = self.start("bspwm", "-c", "/bin/true", env={"BSPWM_SOCKET": str(folder / "bspwm")})
            eventually(lambda: self.numbers(self.root, "_NET_NUMBER_OF_DESKTOPS"))
        self._post = self.root.create_window(0, 0, 1, 1, 0, X.CopyFromParent, event_mask=X.StructureNotifyMask)
        self._syncs = 0
        self.sync()

    def start(self, *argv, env=None):
        process = subprocess.Popen(
            argv,
            env=self.env | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        self.processes.append(process)
        return process

    def run(self, *argv):
        return subprocess.run(list(map(str, argv)), env=self.env, stdout=subprocess.PIPE, text=True, check=True).stdout

    def close(self):
        with contextlib.suppress(error.ConnectionClosedError):
            self.x.close()
        for process in reversed(self.processes):
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
                os.killpg(process.pid, signal.SIGCONT)
            process.wait()
            process.stdout.close()

    def sync(self):
        """Return when the window manager has handled everything sent so far."""
        self._syncs += 1
        while True:
            # Asked again and again: Openbox leaves what it read while starting unhandled until more arrives.
            self._post.configure(x=self._syncs)
            self.x.flush()
            while self.x.pending_events() or select.select([self.x], [], [], 0.05)[0]:
                heard = self.x.next_event()
                if heard.type == X.ConfigureNotify and heard.window == self._post and heard.x == self._syncs:
                    return

    def open_window(
        self, title="window", app="App", frame=(200, 150, 400, 300), colour=0xFFFFFF, hints=None, **properties
    ):
        """A window of this process. Keyword arguments are further properties: lists of numbers or atom names."""
        window = self.root.create_window(*frame, 0, X.CopyFromParent, background_pixel=colour)
        window.wid = window.id
        window.set_wm_class(app.lower(), app)
        window.set_wm_normal_hints({"flags": Xutil.USPosition} | (hints or {}))
        self.set_title(window, title)
        for name, values in properties.items():
            kind = Xatom.ATOM if isinstance(values[0], str) else Xatom.CARDINAL
            window.change_property(
                self.atom(name), kind, 32, [self.atom(each) if kind == Xatom.ATOM else each for each in values]
            )
        window.map()
        eventually(lambda: window.get_attributes().map_state == X.IsViewable)
        self.sync()
        return window

    def close_window(self, window):
        window.destroy()
        self.sync()

    def set_title(self, window, title):
        encoded = title if isinstance(title, bytes) else title.encode()
        window.change_property(self.atom("_NET_WM_NAME"), self.atom("UTF8_STRING"), 8, encoded)
        self.x.sync()

    def add_panel(self, top=0, bottom=0, across=(0, 1920), screen_height=1080):
        left, right = across
        frame = (left, 0 if top else screen_height - bottom, right - left, top or bottom)
        strut = [0, 0, top, bottom, 0, 0, 0, 0, left, right - 1, left, right - 1]
        return self.open_window(
            "panel", "Panel", frame, _NET_WM_WINDOW_TYPE=["_NET_WM_WINDOW_TYPE_DOCK"], _NET_WM_STRUT_PARTIAL=strut
        )

    def tell(self, window, message, *values):
        data = [self.atom(each) if isinstance(each, str) else each for each in values] + [0] * (5 - len(values))
        sent = event.ClientMessage(window=self.window(window), client_type=self.atom(message), data=(32, data))
        self.root.send_event(sent, event_mask=X.SubstructureRedirectMask | X.SubstructureNotifyMask)
        self.sync()

    def add_state(self, window, *states):
        self.tell(window, "_NET_WM_STATE", 1, *(f"_NET_WM_STATE_{each}" for each in states))

    def switch_to_space(self, index):
        if self.manager == "i3":
            self.run("i3-msg", f"workspace {index + 1}")
        else:
            self.tell(self.root, "_NET_CURRENT_DESKTOP", index)
        self.sync()

    def atom(self, name):
        return self.x.get_atom(name)

    def window(self, window):
        return self.x.create_resource_object("window", window) if isinstance(window, int) else window

    def numbers(self, window, name):
        found = self.window(window).get_full_property(self.atom(name), X.AnyPropertyType)
        return list(found.value) if found else []

    def frame_of(self, window):
        """The outer edge of the window manager's frame around a window."""
        window = self.window(window)
        while (parent := window.query_tree().parent) != self.root:
            window = parent
        geometry = window.get_geometry()
        borders = 2 * geometry.border_width
        return Rect(geometry.x, geometry.y, geometry.width + borders, geometry.height + borders)

    def states_of(self, window):
        return {
            self.x.get_atom_name(each).removeprefix("_NET_WM_STATE_") for each in self.numbers(window, "_NET_WM_STATE")
        }

    def space_of(self, window):
        return self.numbers(window, "_NET_WM_DESKTOP")[0]

    def title_of(self, window):
        return self.run("xdotool", "getwindowname", self.window(window).id).removesuffix("\n")

    def is_showing(self, window):
        return self.window(window).get_attributes().map_state == X.IsViewable

    def is_floating(self, window):
        def floats(node, floating):
            inner = [floats(each, floating) for each in node["nodes"]] + [
                floats(each, True) for each in node["floating_nodes"]
            ]
            return floating if node.get("window") == self.window(window).id else any(inner)

        return floats(json.loads(self.run("i3-msg", "-t", "get_tree")), False)

    def pointer_is_free(self):
        status = self.root.grab_pointer(False, 0, X.GrabModeAsync, X.GrabModeAsync, X.NONE, X.NONE, X.CurrentTime)
        self.x.ungrab_pointer(X.CurrentTime)
        self.x.sync()
        return status == X.GrabSuccess

    @property
    def focused(self):
        return self.numbers(self.root, "_NET_ACTIVE_WINDOW")[0]

    @property
    def wids(self):
        return self.numbers(self.root, "_NET_CLIENT_LIST")
