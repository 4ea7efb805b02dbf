"""A headless sway, looked at through swaymsg."""

import json
import os
import shutil

from rig.compositor import OUTPUTS, Compositor, Seen
from rig.desktop import Rect
from rig.waiting import eventually

_HEADLESS = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_HEADLESS_OUTPUTS": "2"}
# sway refuses to run as root.
_UNPRIVILEGED = ("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups") if os.getuid() == 0 else ()
_CONFIG = """
font pango:monospace 8
focus_follows_mouse no
swaybg_command -
exec sh $HOME/announce
"""
_ANNOUNCE = "xhost +si:localuser:root; env > $HOME/draft && mv $HOME/draft $HOME/session"


class Sway(Compositor):
    def launch(self):
        outputs = [
            f"output HEADLESS-{number} mode {w}x{h} position {x} {y}" for number, (x, y, w, h) in enumerate(OUTPUTS, 1)
        ]
        (self.folder / "config").write_text("\n".join([*outputs, _CONFIG]))
        (self.folder / "announce").write_text(_ANNOUNCE)
        session = self.folder / "session"
        session.unlink(missing_ok=True)
        if _UNPRIVILEGED:
            shutil.chown(self.folder, "nobody")
        for name in ("WAYLAND_DISPLAY", "DISPLAY", "SWAYSOCK"):
            self.env.pop(name, None)
        self.process = self.start(*_UNPRIVILEGED, "sway", "-c", self.folder / "config", env=_HEADLESS)
        eventually(session.exists)
        told = dict(line.partition("=")[::2] for line in session.read_text().splitlines())
        self.env |= {name: told[name] for name in ("WAYLAND_DISPLAY", "DISPLAY", "SWAYSOCK")}
        self.env |= {"XDG_SESSION_TYPE": "wayland"}
        self.command("focus output HEADLESS-1")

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
                yield node["name"], Seen(frame, node["focused"], node["visible"], node["type"] == "con")
            for child in node["nodes"] + node["floating_nodes"]:
                yield from within(child)

        return dict(within(self.ask("tree")))

    def work_areas(self):
        return sorted(_rect(each) for each in self.ask("workspaces") if each["visible"])

    def set_scale(self, scale):
        self.command(f"output HEADLESS-2 scale {scale}")
        eventually(lambda: self.ask("outputs")[1]["scale"] == scale)

    def unplug(self):
        self.command("output HEADLESS-2 disable")
        eventually(lambda: len(self.work_areas()) == 1)

    def clear(self):
        super().clear()
        self.command("workspace 1")


def _rect(node):
    return Rect(*(node["rect"][key] for key in ("x", "y", "width", "height")))
