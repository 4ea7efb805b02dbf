"""A real Hyprland, looked at through hyprctl. It needs a DRM device and a seat, and both its outputs are virtual."""

import contextlib
import json

from rig.compositor import OUTPUTS, Compositor, Seen
from rig.desktop import Rect
from rig.waiting import eventually

_BORDER = 2
_SET_BY_HYPRLAND = ("WAYLAND_DISPLAY", "DISPLAY", "HYPRLAND_INSTANCE_SIGNATURE", "XDG_CURRENT_DESKTOP")
_NAMES = ("Virtual-1", "second")
_OPTIONS = {
    "general.border_size": _BORDER,
    "animations.enabled": "false",
    "decoration.blur.enabled": "false",
    "decoration.shadow.enabled": "false",
    "input.follow_mouse": 0,
    "misc.disable_hyprland_logo": "true",
    "misc.disable_splash_rendering": "true",
    "misc.disable_watchdog_warning": "true",
    "misc.enable_anr_dialog": "false",
    "ecosystem.no_update_news": "true",
    "ecosystem.no_donation_nag": "true",
}


class Hyprland(Compositor):
    backend = "hyprland"
    config = "hyprland.lua"

    def launch(self):
        for name in _SET_BY_HYPRLAND:
            self.env.pop(name, None)
        self._write_config(1)
        self.env |= self.start_unprivileged(("Hyprland", "-c", self.folder / self.config), _SET_BY_HYPRLAND)
        self.env["XDG_SESSION_TYPE"] = "wayland"
        self.run("hyprctl", "output", "create", "headless", _NAMES[1])
        eventually(lambda: self.work_areas() == list(OUTPUTS))
        self.run("hyprctl", "dismissnotify")
        self.show("1")

    def _write_config(self, scale):
        lines = [self.option(name, value) for name, value in _OPTIONS.items()]
        for name, (x, y, w, h), each in zip(_NAMES, OUTPUTS, (1, scale), strict=True):
            lines.append(self.monitor(name, f"{w}x{h}", f"{x}x{y}", each))
        (self.folder / self.config).write_text("\n".join([*lines, self.at_start("sh $HOME/announce"), ""]))

    def option(self, name, value):
        return f'hl.config({{ ["{name}"] = {value} }})'

    def monitor(self, name, mode, position, scale):
        return f'hl.monitor({{ output = "{name}", mode = "{mode}", position = "{position}", scale = {scale} }})'

    def at_start(self, command):
        return f'hl.on("hyprland.start", function() hl.exec_cmd("{command}") end)'

    def show(self, workspace):
        self.run("hyprctl", "dispatch", f'hl.dsp.focus({{ workspace = "{workspace}" }})')

    def ask(self, what):
        return json.loads(self.run("hyprctl", "-j", what))

    def windows(self):
        showing = {each["activeWorkspace"]["id"] for each in self.ask("monitors")}
        active, found = self.ask("activewindow").get("address"), {}
        for each in self.ask("clients"):
            (x, y), (w, h) = each["at"], each["size"]
            frame = Rect(x - _BORDER, y - _BORDER, w + 2 * _BORDER, h + 2 * _BORDER)
            found[each["title"]] = Seen(
                frame, each["address"] == active, each["workspace"]["id"] in showing, not each["floating"]
            )
        return found

    def work_areas(self):
        return sorted(
            Rect(each["x"], each["y"], round(each["width"] / each["scale"]), round(each["height"] / each["scale"]))
            for each in self.ask("monitors")
        )

    def set_scale(self, scale):
        self._write_config(scale)
        self.run("hyprctl", "reload")
        eventually(lambda: abs(self.ask("monitors")[1]["scale"] - scale) < 0.2)

    def unplug(self):
        self.run("hyprctl", "output", "remove", _NAMES[1])
        eventually(lambda: len(self.work_areas()) == 1)

    @contextlib.contextmanager
    def spare_space(self):
        self.show("name:spare")
        self.open_window("resident")
        self.show("1")
        yield

    def clear(self):
        super().clear()
        self.show("1")


class HyprlandWithConf(Hyprland):
    """With a config in the language before Lua, and so with the older dispatchers."""

    config = "hyprland.conf"

    def option(self, name, value):
        return f"{name.replace('.', ':')} = {value}"

    def monitor(self, name, mode, position, scale):
        return f"monitor = {name}, {mode}, {position}, {scale}"

    def at_start(self, command):
        return f"exec-once = {command}"

    def show(self, workspace):
        self.run("hyprctl", "dispatch", "workspace", workspace)
