"""A KWin on virtual outputs, looked at through one-line scripts that print to its log."""

import contextlib
import itertools
import json
import re
import shutil
import subprocess

from rig.compositor import OUTPUTS, Compositor, Seen
from rig.desktop import Rect
from rig.waiting import eventually

_KWINRC = """
[Desktops]
Number=2
[Plugins]
slideEnabled=false
[org.kde.kdecoration2]
library=org.kde.breeze
"""
_LAYOUTS = "[Layout]\nUse=true\nLayoutList=us,fr,ru\n"
# KWin knows desktop entries only through the menu, which comes with the rest of Plasma.
_MENU = "<Menu><Name>Applications</Name><DefaultAppDirs/><Include><All/></Include></Menu>"
_PRELUDE = """
const six = Boolean(workspace.windowList), all = Array.from(six ? workspace.windowList() : workspace.clientList());
const box = area => [area.x, area.y, area.width, area.height].map(Math.round);
"""
_WINDOWS = """
all.filter(w => w.caption && w.width && !w.deleted).map(w => {
    const here = Array.from(six ? w.desktops : [w.desktop]).includes(workspace.currentDesktop);
    return [w.caption, box(w.frameGeometry), w.active, !w.minimized && (w.onAllDesktops || here), String(w.internalId)];
})
"""
_WORK_AREAS = """
(six ? Array.from(workspace.screens) : [0, 1].slice(0, workspace.numScreens))
    .map(screen => box(workspace.clientArea(KWin.MaximizeArea, screen, workspace.currentDesktop)))
"""


class Kde(Compositor):
    backend = "kde"
    terminal = "konsole"
    _numbers = itertools.count()

    def launch(self):
        settings = self.folder / ".config"
        (settings / "menus").mkdir(parents=True, exist_ok=True)
        (settings / "menus/applications.menu").write_text(_MENU)
        (settings / "kwinrc").write_text(_KWINRC)
        (settings / "kscreenlockerrc").write_text("[Daemon]\nAutolock=false\n")
        (settings / "kxkbrc").write_text(_LAYOUTS)
        (settings / "kdeglobals").write_text("[KDE]\nAnimationDurationFactor=0\n")
        (settings / "kwinoutputconfig.json").unlink(missing_ok=True)
        session = self.folder / "session"
        session.unlink(missing_ok=True)
        (self.folder / "announce").write_text("env > $HOME/draft && mv $HOME/draft $HOME/session")
        for name in ("WAYLAND_DISPLAY", "DISPLAY"):
            self.env.pop(name, None)
        self.env |= {"XDG_CURRENT_DESKTOP": "KDE", "XDG_SESSION_TYPE": "wayland"}
        self.env |= {"XDG_DATA_HOME": f"{self.folder}/.local/share"}
        # The packaged file carries a capability that containers refuse, and a copy has none.
        kwin = shutil.copy(shutil.which("kwin_wayland"), self.folder)
        outputs = ("--output-count", len(OUTPUTS), "--width", OUTPUTS[0].w, "--height", OUTPUTS[0].h)
        options = ("--virtual", "--xwayland", "--no-kactivities", "--socket", "wayland-0", *outputs)
        logging = {"QT_FORCE_STDERR_LOGGING": "1", "QT_LOGGING_RULES": "js.debug=true;kwin_scripting.debug=true"}
        self.process = self.start(kwin, *options, f"sh {self.folder}/announce", env=logging)
        eventually(session.exists, timeout=50)
        self.env |= {
            "WAYLAND_DISPLAY": "wayland-0",
            "DISPLAY": re.search(r"^DISPLAY=(.*)", session.read_text(), re.M)[1],
        }
        self.run("gdbus", "wait", "-e", "-t", "30", "org.kde.KWin")

    def call(self, path, method, *arguments):
        return self.run("gdbus", "call", "-e", "-d", "org.kde.KWin", "-o", path, "-m", method, "--", *arguments)

    def evaluate(self, expression):
        name = f"rig-{next(self._numbers)}"
        script = self.folder / "rig.js"
        leave = f'callDBus("org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting", "unloadScript", "{name}")'
        script.write_text(f'{_PRELUDE}console.warn("{name}", escape(JSON.stringify([{expression}])), "end"); {leave}')
        with (self.folder / "log").open(errors="replace") as log:
            start = log.seek(0, 2)
            self.call("/Scripting", "org.kde.kwin.Scripting.loadScript", script, name)
            self.call("/Scripting", "org.kde.kwin.Scripting.start")
            printed = eventually(lambda: (log.seek(start), re.search(rf"{name} (\S+) end", log.read()))[1])[1]
        return json.loads(re.sub(r"%(..)", lambda code: chr(int(code[1], 16)), printed.replace("%u", "\\u")))[0]

    def windows(self):
        return {title: Seen(Rect(*frame), *rest) for title, frame, *rest, _ in self.evaluate(_WINDOWS)}

    def state_of(self, window):
        uuid = next(each[-1] for each in self.evaluate(_WINDOWS) if each[0] == window.title)
        info = self.call("/KWin", "org.kde.KWin.getWindowInfo", repr(uuid))
        marks = {"minimized": "'minimized': <true", "fullscreen": "'fullscreen': <true"}
        marks["maximized"] = "'maximizeVertical': <[^0]"
        return next((state for state, mark in marks.items() if re.search(mark, info)), "normal")

    def work_areas(self):
        return sorted(Rect(*each) for each in self.evaluate(_WORK_AREAS))

    def set_scale(self, scale):
        self._configure(f"scale.{scale}")

    def unplug(self):
        self._configure("disable")
        eventually(lambda: len(self.work_areas()) == 1)

    def _configure(self, change):
        env = self.env | {"QT_QPA_PLATFORM": "wayland"}
        subprocess.run(["kscreen-doctor", f"output.Virtual-1.{change}"], env=env, capture_output=True, check=True)

    def open_window(self, *arguments, **options):
        window = super().open_window(*arguments, **options)
        # KWin opens a window where the pointer is, which is wherever the last test left it.
        if window.seen.frame.x >= OUTPUTS[1].x:
            found = f"all.find(w => w.caption == {json.dumps(window.title)})"
            self.evaluate(f"workspace.sendClientToScreen({found}, six ? workspace.screens[0] : 0)")
        return window

    @contextlib.contextmanager
    def overview(self):
        """The desktop grid. The effect called Overview needs most of Plasma."""

        def toggle(showing):
            self.call("/component/kwin", "org.kde.kglobalaccel.Component.invokeShortcut", "ShowDesktopGrid")
            asked = ("/Effects", "org.freedesktop.DBus.Properties.Get", "org.kde.kwin.Effects", "activeEffects")
            eventually(lambda: ("desktopgrid" in self.call(*asked)) == showing)

        toggle(True)
        try:
            yield
        finally:
            toggle(False)

    @contextlib.contextmanager
    def locked(self):
        """Only a password unlocks it, so the session is started again."""
        locker = "org.freedesktop.ScreenSaver"
        self.run("gdbus", "call", "-e", "-d", locker, "-o", "/ScreenSaver", "-m", f"{locker}.Lock")
        try:
            yield
        finally:
            self.restart()

    def use_layout(self, index):
        self.call("/Layouts", "org.kde.KeyboardLayouts.setLayout", index)

    def clear(self):
        super().clear()
        self.call("/KWin", "org.kde.KWin.setCurrentDesktop", 1)
