"""Openbox and i3, as the behaviour suite wants a desktop."""

import contextlib

from Xlib import error

from rig.compositor import OUTPUTS, Compositor, Seen
from rig.desktop import Desktop
from rig.waiting import eventually


class Openbox(Compositor):
    backend = "x11"
    wayland = False
    terminal = "xterm"
    manager = "openbox"
    _x = None

    def launch(self):
        if self._x:
            self._x.close()
        self._x = Desktop(self.folder, self.manager, "2560x800", OUTPUTS)
        self._outputs = list(OUTPUTS)
        self.env |= {"DISPLAY": self._x.display, "XDG_SESSION_TYPE": "x11"}

    def windows(self):
        x, found = self._x, {}
        x.sync()
        for wid in x.wids:
            with contextlib.suppress(error.BadWindow, error.BadDrawable, AttributeError):
                title = x.window(wid).get_full_text_property(x.atom("_NET_WM_NAME")) or x.window(wid).get_wm_name()
                focused = x.numbers(x.root, "_NET_ACTIVE_WINDOW")[:1] == [wid]
                tiled = self.manager == "i3" and not x.is_floating(wid)
                found[title] = Seen(x.frame_of(wid), focused, x.is_showing(wid), tiled)
        return found

    def work_areas(self):
        return self._outputs

    def unplug(self):
        self.run("xrandr", "--delmonitor", "M1")
        self._outputs.pop()
        eventually(lambda: "M1" not in self.run("xrandr", "--listmonitors"))
        self._x.sync()

    def close(self):
        super().close()
        if self._x:
            self._x.close()


class I3(Openbox):
    manager = "i3"

    def launch(self):
        super().launch()
        self.run("i3-msg", "workspace 1")

    @contextlib.contextmanager
    def spare_space(self):
        self.run("i3-msg", "workspace 1; workspace spare")
        self.open_window("resident")
        self.run("i3-msg", "workspace 1")
        yield

    def clear(self):
        super().clear()
        self.run("i3-msg", "workspace 1")
