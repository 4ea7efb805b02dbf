"""A headless GNOME Shell, looked at through its own Eval, which only its unsafe mode allows."""

import ast
import contextlib
import json
import re
import subprocess

from lattices.core.desktop.gnome import formats
from rig.compositor import OUTPUTS, Compositor, Seen
from rig.desktop import Rect
from rig.waiting import eventually

_SETTINGS = """
[org/gnome/desktop/interface]
enable-animations=false
enable-hot-corners=false
[org/gnome/desktop/session]
idle-delay=uint32 0
[org/gnome/mutter]
experimental-features=['scale-monitor-framebuffer']
workspaces-only-on-primary=false
[org/gnome/desktop/input-sources]
sources=[('xkb', 'us'), ('xkb', 'fr'), ('xkb', 'ru')]
[org/gnome/shell]
welcome-dialog-last-shown-version='999'
enabled-extensions={extensions}
"""
# Mutter leaves no monitor less than 800 by 480, so this one stands in for the second at scale 2.
_DENSE = Rect(OUTPUTS[1].x, 0, 2048, 1280)
# The person's own mouse and keyboard, without which the seat would have neither.
_PLUG_IN = """
const Clutter = imports.gi.Clutter, seat = Clutter.get_default_backend().get_default_seat();
globalThis.mouse = seat.create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE);
globalThis.keyboard = seat.create_virtual_device(Clutter.InputDeviceType.KEYBOARD_DEVICE);
mouse.notify_absolute_motion(0, 5, 795);
[1, 0].forEach(state => keyboard.notify_key(0, 42, state));
Main.overview.hide();
[imports.gi.GLib.getenv('DISPLAY'), imports.gi.GLib.getenv('XAUTHORITY')]
"""
_WINDOWS = """
global.display.list_all_windows().filter(w => !w.is_override_redirect())
        .filter(w => w.get_frame_rect().width && w.get_compositor_private()).map(w => {
    const {x, y, width, height} = w.get_frame_rect();
    const state = w.minimized ? 'minimized' : w.fullscreen ? 'fullscreen' : w.maximized_vertically ? 'maximized' : '';
    return [w.title, [x, y, width, height], w.has_focus(), w.get_compositor_private().visible, state];
})
"""
_WORK_AREAS = """
Main.layoutManager.monitors.map(each => Main.layoutManager.getWorkAreaForMonitor(each.index))
    .map(({x, y, width, height}) => [x, y, width, height])
"""


class Gnome(Compositor):
    backend = "gnome"

    def __init__(self, installed=True):
        self._fresh, self._installed = True, installed
        super().__init__()

    def launch(self):
        if self._fresh:
            self._furnish()
        for name in ("WAYLAND_DISPLAY", "DISPLAY", "XAUTHORITY"):
            self.env.pop(name, None)
        self.env |= {"XDG_CURRENT_DESKTOP": "GNOME", "XDG_SESSION_TYPE": "wayland"}
        system = f"unix:path={self.folder}/system"
        bus = ("dbus-daemon", "--session", "--nofork", "--print-address", f"--address={system}")
        self.start(*bus, stdout=subprocess.PIPE).stdout.readline()
        monitors = [f"--virtual-monitor={each.w}x{each.h}" for each in (*OUTPUTS, _DENSE)]
        shell = ("gnome-shell", "--headless", "--wayland", "--unsafe-mode", "--wayland-display=wayland-0", *monitors)
        logged = (self.folder / "log").stat().st_size
        self.process = self.start(*shell, env={"DBUS_SYSTEM_BUS_ADDRESS": system})
        with (self.folder / "log").open(errors="replace") as log:
            log.seek(logged)
            eventually(lambda: "GNOME Shell started" in log.read() or self.process.poll(), timeout=50)
        self.set_scale(1)
        display, authority = self.evaluate(_PLUG_IN)
        self.env |= {"WAYLAND_DISPLAY": "wayland-0", "DISPLAY": display, "XAUTHORITY": authority}
        eventually(lambda: not self.evaluate("Main.overview.visible"))
        eventually(lambda: not self._installed or (self.folder / "lattices/gnome-wayland-0").exists())

    def _furnish(self):
        self._fresh = False
        settings = self.folder / ".config/glib-2.0/settings/keyfile"
        settings.parent.mkdir(parents=True)
        settings.write_text(_SETTINGS.format(extensions=[formats.UUID] if self._installed else ["theirs@example.org"]))
        self.env |= {"XDG_DATA_HOME": f"{self.folder}/.local/share", "XDG_CONFIG_HOME": f"{self.folder}/.config"}
        if self._installed:
            extension = self.folder / ".local/share/gnome-shell/extensions" / formats.UUID
            extension.mkdir(parents=True)
            version = int(self.run("gnome-shell", "--version").split()[-1].split(".")[0])
            for name, content in formats.files_for(version).items():
                (extension / name).write_text(content)

    def call(self, name, method, *arguments):
        path = "/" + name.replace(".", "/")
        return self.run("gdbus", "call", "-e", "-d", name, "-o", path, "-m", f"{name}.{method}", "--", *arguments)

    def evaluate(self, script):
        worked, _, value = self.call("org.gnome.Shell", "Eval", json.dumps(script, ensure_ascii=False)).partition(", ")
        assert worked == "(true", value
        return json.loads(ast.literal_eval(value.rstrip()[:-1]) or "null")

    def windows(self):
        return {title: Seen(Rect(*frame), *rest) for title, frame, *rest, _ in self.evaluate(_WINDOWS)}

    def state_of(self, window):
        return next(each[-1] for each in self.evaluate(_WINDOWS) if each[0] == window.title) or "normal"

    def work_areas(self):
        return sorted(Rect(*each) for each in self.evaluate(_WORK_AREAS))

    def set_scale(self, scale):
        self._configure({0: 1, 2 if scale == 2 else 1: scale})
        return (_DENSE if scale == 2 else OUTPUTS[1]).w

    def unplug(self):
        self._configure({0: 1})

    def _configure(self, scales):
        state = self.call("org.gnome.Mutter.DisplayConfig", "GetCurrentState")
        serial = re.match(r"\(uint32 (\d+)", state)[1]
        monitors = []
        for (index, scale), output in zip(scales.items(), OUTPUTS, strict=False):
            mode, offered = re.search(rf"\(\('Meta-{index}'.*?\[\('([^']+)'[^[]*\[([^]]*)]", state).groups()
            # Mutter takes only scales that give a whole number of logical pixels.
            nearest = min(map(float, offered.split(",")), key=lambda each: abs(each - scale))
            primary = str(not index).lower()
            monitors.append(f"({output.x}, 0, {nearest}, 0, {primary}, [('Meta-{index}', '{mode}', {{}})])")
        self.call("org.gnome.Mutter.DisplayConfig", "ApplyMonitorsConfig", serial, 1, f"[{', '.join(monitors)}]", "{}")

    def click(self, x, y):
        self.evaluate(f"mouse.notify_absolute_motion(0, {x}, {y}); [1, 0].forEach(s => mouse.notify_button(0, 1, s))")

    @contextlib.contextmanager
    def overview(self):
        self.evaluate("Main.overview.show()")
        try:
            yield
        finally:
            self.evaluate("Main.overview.hide()")

    @contextlib.contextmanager
    def locked(self):
        """Without GDM the Shell makes no lock screen by itself."""
        self.evaluate("globalThis.shield ??= Main.screenShield = new imports.ui.screenShield.ScreenShield(); null")
        self.evaluate("shield.lock(false)")
        try:
            eventually(lambda: self.evaluate("shield.active"))
            yield
        finally:
            self.evaluate("shield.deactivate(false)")
            eventually((self.folder / "lattices/gnome-wayland-0").exists)

    def use_layout(self, index):
        self.evaluate(f"Main.panel.statusArea.keyboard._inputSourceManager.inputSources[{index}].activate()")

    def clear(self):
        super().clear()
        self.evaluate("mouse.notify_absolute_motion(0, 5, 795)")
        self.evaluate("global.workspace_manager.get_workspace_by_index(0).activate(0); Main.overview.hide()")
