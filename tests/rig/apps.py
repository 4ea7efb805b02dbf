"""Real apps on a desktop with a session bus, and ways to learn what happened in them that are not accessibility."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

from Xlib import X, error

from rig.waiting import eventually

_ACCESSIBLE = {"ACCESSIBILITY_ENABLED": "1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1"}
CHROMIUM_FLAGS = [
    *("--disable-gpu", "--no-first-run", "--disable-quic", "--disable-sync", "--password-store=basic"),
    *("--disable-background-networking", "--disable-component-update", "--test-type", "--window-size=1000,900"),
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
#: The page puts what it is told to `tell` in its title, where the X server has it.
_PAGE = """<!doctype html><meta charset=utf-8><title>page {}</title>
<script>const told = {}
function tell(more) { document.title = 'page ' + JSON.stringify(Object.assign(told, more)) }</script>
"""


class Apps:
    def __init__(self, desktop, env=None):
        """With no `env`, a session bus is started, and this process's environment gets it."""
        self.desktop = desktop
        self.folder = Path(desktop.env["HOME"])
        desktop.env |= {"GSETTINGS_BACKEND": "keyfile", "GSK_RENDERER": "cairo", "GTK_USE_PORTAL": "0"} | (env or {})
        if not env:
            bus = desktop.start("dbus-daemon", "--session", "--nofork", "--print-address").stdout.readline().strip()
            os.environ["DBUS_SESSION_BUS_ADDRESS"] = desktop.env["DBUS_SESSION_BUS_ADDRESS"] = bus

    def open(self, *argv, title="", env=_ACCESSIBLE):
        """The new window's id, once it has the focus. `process` is then its process."""
        before = set(self.desktop.wids)
        self.process = self.desktop.start(*map(str, argv), env=env)
        wid = self.new_window(before, title)
        eventually(lambda: self.desktop.numbers(self.desktop.root, "_NET_ACTIVE_WINDOW") == [wid])
        return wid

    def new_window(self, before, title):
        return eventually(
            lambda: [each for each in self.desktop.wids if each not in before and title in self.title(each)]
        )[0]

    def quit(self, wid):
        """End the app that was opened last."""
        self.process.terminate()
        eventually(lambda: wid not in self.desktop.wids)

    def title(self, wid):
        with contextlib.suppress(error.BadWindow):
            window = self.desktop.window(wid)
            # In one request, or a title that changes meanwhile is read half old and half new.
            name = window.get_property(self.desktop.atom("_NET_WM_NAME"), X.AnyPropertyType, 0, 2**16)
            return name.value.decode(errors="replace") if name else window.get_wm_name() or ""
        return ""

    def mousepad(self, text="", name="notes.txt", **env):
        (self.folder / name).write_text(text)
        return self.open("mousepad", "--disable-server", self.folder / name, title=name, env=env)

    def featherpad(self, text="", name="notes.txt", **env):
        (self.folder / name).write_text(text)
        return self.open("featherpad", "--standalone", self.folder / name, title=name, env=_ACCESSIBLE | env)

    def calculator(self, **env):
        self.desktop.run("gsettings", "set", "org.gnome.calculator", "refresh-interval", 0)  # no exchange rates
        return self.open("gnome-calculator", title="Calculator", env=env)

    def chromium(self, body, *flags, env=_ACCESSIBLE):
        (page := self.folder / "page.html").write_text(_PAGE + body)
        profile = f"--user-data-dir={self.folder}/chromium"
        return self.open("chromium", *CHROMIUM_FLAGS, *flags, profile, page.as_uri(), title="page {", env=env)

    def xterm(self, script, *flags):
        return self.open("xterm", "-u8", *flags, "-T", "terminal", "-e", "sh", "-c", script, title="terminal")

    def told(self, wid):
        return json.JSONDecoder().raw_decode(self.title(wid).removeprefix("page "))[0]

    def copied_from(self, wid):
        """The text of a window's focused field, by way of the clipboard."""
        subprocess.run(
            ["xclip", "-selection", "clipboard"],
            input=b"?",
            env=self.desktop.env,
            check=True,
            stderr=subprocess.DEVNULL,
        )
        eventually(lambda: self.clipboard() == "?")
        self.desktop.run("xdotool", "windowactivate", "--sync", wid, "key", "ctrl+a", "ctrl+c")
        return eventually(lambda: (text := self.clipboard()) != "?" and text)

    def clipboard(self):
        command = ["xclip", "-o", "-selection", "clipboard"]
        return subprocess.run(command, env=self.desktop.env, capture_output=True, text=True, check=False).stdout

    @property
    def pointer(self):
        place = self.desktop.root.query_pointer()
        return place.root_x, place.root_y

    @property
    def held(self):
        """Whether any button or key is down."""
        return bool(self.desktop.root.query_pointer().mask & ~X.LockMask & 0x1FFF or any(self.desktop.x.query_keymap()))
