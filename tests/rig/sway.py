"""A headless sway, looked at through swaymsg."""

import contextlib
import json

from rig.compositor import OUTPUTS, Compositor, Seen
from rig.desktop import Rect
from rig.waiting import eventually

_HEADLESS = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_HEADLESS_OUTPUTS": "2"}
_SET_BY_SWAY = ("WAYLAND_DISPLAY", "DISPLAY", "SWAYSOCK")
_CONFIG = """
font pango:monospace 8
focus_follows_mouse no
swaybg_command -
xwayland force
exec sh $HOME/announce
"""


class Sway(Compositor):
    backend = "sway"
    _pluggable = False

    def launch(self):
        for name in _SET_BY_SWAY:
            self.env.pop(name, None)
        self._second, self._host, env = "HEADLESS-2", None, {}
        if self._pluggable:
            self._second, self._host = "WL-1", self._start_sway(["output * mode 1280x800", "default_border none"], {})
            env = {"WLR_BACKENDS": "headless,wayland", "WLR_HEADLESS_OUTPUTS": "1"}
            env["WAYLAND_DISPLAY"] = self._host["WAYLAND_DISPLAY"]
        self._pluggable = False
        outputs = [
            f"output {name} mode {w}x{h} position {x} {y}\nworkspace {number} output {name}"
            for number, name, (x, y, w, h) in zip((1, 2), ("HEADLESS-1", self._second), OUTPUTS, strict=True)
        ]
        self.env |= self._start_sway(outputs, env) | {"XDG_SESSION_TYPE": "wayland"}
        self.command("workspace 1")

    def make_pluggable(self):
        """sway 1.7 cannot end a headless output, so the second becomes a window in another sway."""
        self._pluggable = True
        self.restart()

    def _start_sway(self, config, env):
        (self.folder / "config").write_text("\n".join([*config, _CONFIG]))
        return self.start_unprivileged(("sway", "-c", self.folder / "config"), _SET_BY_SWAY, _HEADLESS | env)

    def command(self, text):
        self.run("swaymsg", "--", text)

    def ask(self, what):
        return json.loads(self.run("swaymsg", "-t", f"get_{what}"))

    def windows(self):
        def within(node):
            if "pid" in node:
                x, y, w, h = _rect(node)
                bar = node["deco_rect"]["height"]
                frame = Rect(x, y - bar, w, h + bar)
                yield node["name"], Seen(frame, node["focused"], node["visible"], node["type"] == "con", bar)
            for child in node["nodes"] + node["floating_nodes"]:
                yield from within(child)

        return dict(within(self.ask("tree")))

    def work_areas(self):
        return sorted(_rect(each) for each in self.ask("workspaces") if each["visible"])

    def set_scale(self, scale):
        self.command(f"output {self._second} scale {scale}")
        eventually(lambda: max(each["scale"] for each in self.ask("outputs")) == scale)

    def unplug(self):
        self.run("swaymsg", "--socket", self._host["SWAYSOCK"], "[title=.] kill")
        eventually(lambda: len(self.work_areas()) == 1)

    @contextlib.contextmanager
    def spare_space(self):
        self.command("workspace spare")
        self.open_window("resident")
        self.command("workspace 1")
        yield

    def clear(self):
        super().clear()
        self.command("workspace 1")


def _rect(node):
    return Rect(*(node["rect"][key] for key in ("x", "y", "width", "height")))
