"""What the behaviour suite needs of a desktop. A rig starts a real one and asks it, never Lattices, what it shows."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

from rig.desktop import Rect
from rig.waiting import eventually

#: Every rig starts with these two outputs, at scale 1.
OUTPUTS = (Rect(0, 0, 1280, 800), Rect(1280, 0, 1280, 800))
BLUE = 0x2060C0
_ANNOUNCE = "xhost +si:localuser:root; env > $HOME/draft && mv $HOME/draft $HOME/session"


class Seen(NamedTuple):
    """A window as its compositor has it. `frame` has the title bar and no shadow."""

    frame: Rect
    focused: bool
    showing: bool
    tiled: bool = False
    #: The height of the title bar that sway leaves out of a container's `rect`.
    bar: int = 0

    @property
    def listed(self):
        """The frame that Lattices is to report."""
        return self.frame._replace(y=self.frame.y + self.bar, h=self.frame.h - self.bar)


class Compositor(ABC):
    """One session, with a home, a runtime folder and a bus of its own. It outlives many tests, and their daemons."""

    #: Its package in core/desktop.
    backend: str
    wayland = True
    #: An emulator that is native to the desktop's protocol.
    terminal = "foot"

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="rig-", dir="/tmp"))
        self.processes, self._apps = [], {}
        #: The session's variables. Tests get them all, but for HOME and PATH.
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "XDG_RUNTIME_DIR": str(self.folder),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.folder}/bus",
            "LANG": "C.UTF-8",
            "GSETTINGS_BACKEND": "keyfile",
        }
        try:
            address = f"--address={self.env['DBUS_SESSION_BUS_ADDRESS']}"
            bus = self.start("dbus-daemon", "--session", "--nofork", "--print-address", address, stdout=subprocess.PIPE)
            bus.stdout.readline()
            self._lasting = len(self.processes)
            self.launch()
        except BaseException:
            print((self.folder / "log").read_text(errors="replace")[-3000:])
            self.close()
            raise

    @abstractmethod
    def launch(self):
        """Start the compositor with `start`, add its variables to `env` (DISPLAY too), and return when it is ready."""

    @abstractmethod
    def windows(self) -> dict[str, Seen]:
        """The mapped windows, by title."""

    @abstractmethod
    def work_areas(self) -> list[Rect]:
        """What panels leave free on each output, from left to right, in logical pixels."""

    def set_scale(self, scale):
        """Scale the second output, whose corner stays where it is. Wayland only. Returns its width if that changes."""
        raise NotImplementedError

    def make_pluggable(self):  # noqa: B027
        """Do what `unplug` needs done before there are windows."""

    @abstractmethod
    def unplug(self):
        """Take the second output away. `restart` brings it back."""

    @contextlib.contextmanager
    def spare_space(self):
        """While it lasts, there is a space that no display shows."""
        yield

    def welcome(self):  # noqa: B027
        """Do what a person does once after installing Lattices. Runs before each test, in that test's environment."""

    def start(self, *argv, env=None, **options):
        """Start a program in the session. It is ended by `restart` and `close`."""
        with (self.folder / "log").open("a") as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log} | options
            process = subprocess.Popen(
                list(map(str, argv)), env=self.env | (env or {}), text=True, start_new_session=True, **options
            )
        self.processes.append(process)
        return process

    def start_unprivileged(self, argv, variables, env=None):
        """Start a compositor that refuses root, and get variables that it sets. It must run `sh $HOME/announce`."""
        session = self.folder / "session"
        session.unlink(missing_ok=True)
        (self.folder / "announce").write_text(_ANNOUNCE)
        if os.getuid() == 0:
            shutil.chown(self.folder, "nobody")
            argv = ("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", *argv)
        self.start(*argv, env=env)
        eventually(session.exists, 60)
        told = dict(line.partition("=")[::2] for line in session.read_text().splitlines())
        return {name: told[name] for name in variables}

    def run(self, *argv):
        return subprocess.run(list(map(str, argv)), env=self.env, stdout=subprocess.PIPE, text=True, check=True).stdout

    def open_window(self, title="window", colour=BLUE, x11=False, own_frame=False):
        """A window of a real GTK app, with a text field, a button and a coloured canvas.

        x11: Through XWayland.
        own_frame: The app draws its title bar and shadow.
        """
        toolkit = "wayland" if self.wayland and not x11 else "x11"
        if toolkit not in self._apps:
            app = ("/usr/bin/python3", "-I", Path(__file__).with_name("probe_app.py"))
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._apps[toolkit] = self.start(*app, env={"GDK_BACKEND": toolkit}, **pipes)
        window = AppWindow(self, self._apps[toolkit], title)
        window.ask("open", colour, own_frame)
        eventually(lambda: (seen := self.windows().get(title)) and seen.showing)
        return window

    def clear(self):
        """Close the windows that a test opened."""
        for app in self._apps.values():
            self._end(app)
            self.processes.remove(app)
        self._apps.clear()
        eventually(lambda: not self.windows())

    def restart(self):
        """As after a crash or a new login: the compositor is a new process, and the bus is the same."""
        self._end_all(self._lasting)
        self.launch()

    def close(self):
        self._end_all(0)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _end_all(self, kept):
        self._apps.clear()
        while len(self.processes) > kept:
            self._end(self.processes.pop())

    def _end(self, process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(5)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # sway's launcher of XWayland blocks every other signal
        process.wait()
        for pipe in filter(None, (process.stdin, process.stdout)):
            pipe.close()


class AppWindow:
    def __init__(self, compositor, app, title):
        self._compositor, self._app, self._key = compositor, app, title
        self.title, self.pid = title, app.pid

    def ask(self, action, *arguments):
        """Call a method of the window in probe_app.py."""
        print(json.dumps([action, self._key, *arguments]), file=self._app.stdin, flush=True)
        return json.loads(self._app.stdout.readline())

    @property
    def seen(self) -> Seen:
        return self._compositor.windows()[self.title]

    @property
    def report(self):
        """What the app says has happened to it."""
        return self.ask("report")

    def retitle(self, title):
        self.ask("set_title", title)
        self.title = title
        eventually(lambda: title in self._compositor.windows())

    def close(self):
        self.ask("destroy")
        eventually(lambda: self.title not in self._compositor.windows())
