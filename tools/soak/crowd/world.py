"""What the crowd works on: a small disk, a desktop, projects, notes and a web site."""

import contextlib
import os
import subprocess
import tempfile
import threading
from pathlib import Path

from rig import tmux
from rig.desktop import Desktop
from rig.pages import SIGN_UP
from rig.site import Site
from rig.waiting import eventually

import lattices

_MEGABYTES, _INODES = 96, 50_000


class World:
    def __init__(self, cleanup):
        self.home = Path(os.environ["LATTICES_HOME"])
        self.user = self.home.parent
        self.pairing = threading.Lock()
        self._mount(f"size={_MEGABYTES}m,nr_inodes={_INODES},mode=700")
        cleanup.callback(subprocess.run, ["umount", "--lazy", self.user], check=True)
        # The logs are on another disk, so that a full one hides no trace.
        self.logs = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="lat-logs-")))
        self.home.mkdir(0o700)
        (self.home / "log").symlink_to(self.logs)
        self.page = cleanup.enter_context(Site()).page(SIGN_UP)
        self._open_desktop()
        files = {"panes": [{"name": "server", "cmd": "cat"}, {"name": "shell"}]}
        self.projects = [tmux.project(name, **files) for name in ("shop", "blog")]
        with lattices.connect() as person:
            self.notes = [person.canvas.notes.create(f"Log {number}", "Begun").id for number in range(40)]

    def _open_desktop(self):
        self.desktop = Desktop(self.logs, size="1280x720")
        os.environ["DISPLAY"] = self.desktop.display
        self.wids = [self.desktop.open_window(f"window {number}").wid for number in range(8)]
        self.desktop.start("xterm", "-e", "sh", "-c", "stty -isig; exec cat >/dev/null")
        (self.terminal,) = eventually(lambda: set(self.desktop.wids) - set(self.wids), 60)

    def restart_manager(self):
        """As the person's session would."""
        self.desktop.window_manager.wait()
        self.desktop.window_manager = self.desktop.start("openbox", "--sm-disable", "--startup", "echo ready")
        self.desktop.window_manager.stdout.readline()
        self.desktop.sync()

    def _mount(self, options):
        subprocess.run(["mount", "-t", "tmpfs", "-o", options, "soak", self.user], check=True)

    @contextlib.contextmanager
    def full_disk(self, of_files):
        """With no room for bytes and, `of_files`, none for a new name either, as a full ext4 can have."""
        assert self.user.is_mount(), "only the soak's own disk is ever filled"
        with tempfile.TemporaryFile(dir=self.user, buffering=0) as ballast:
            with contextlib.suppress(OSError):
                while ballast.write(bytes(1 << 20)):
                    continue
            with contextlib.suppress(subprocess.CalledProcessError):  # a file was made meanwhile
                if of_files:
                    self._mount(f"remount,nr_inodes={_INODES - os.statvfs(self.user).f_ffree + 1}")
            yield
            self._mount(f"remount,nr_inodes={_INODES}")
