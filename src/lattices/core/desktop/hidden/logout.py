"""Ending what runs on a hidden desktop. Most apps end with their X server, but tmux does not, nor does one that hangs.

The desktop's variables do not make a process its own: the daemon, the user's tmux or an agent may carry them. Its own
are those in a session that was launched there, those that carry its variables and show a window there, and what they
started. A server that detaches itself has left both its session and its parent.
"""

import contextlib
import os
import select
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

_LAUNCHED = "launched"
#: Seconds that a server has to answer, and an app to save and quit.
_PATIENCE = 2


class _Process(NamedTuple):
    pid: int
    parent: int
    session: int
    #: In clock ticks since boot. With the pid, it names one process for good.
    born: str

    @classmethod
    def read(cls, pid: int) -> "_Process | None":
        fields = _about(pid, "stat").rpartition(b")")[2].decode().split()
        return cls(pid, int(fields[1]), int(fields[3]), fields[19]) if fields and fields[0] != "Z" else None

    def carries(self, folder: Path) -> bool:
        return os.fsencode(f"XAUTHORITY={folder}/") in _about(self.pid, "environ")

    @property
    def is_lattices(self) -> bool:
        return b"\0-m\0lattices." in _about(self.pid, "cmdline")


def note_launch(folder: Path, leader: int) -> None:
    """Count the session that a process leads as the desktop's own."""
    process = _Process.read(leader)
    with contextlib.suppress(OSError), (folder / _LAUNCHED).open("a") as file:
        file.write(f"{leader}:{process.born if process else ''}\n")


def log_out(folder: Path, display: str | None, patience: float = _PATIENCE) -> None:
    """Ask the desktop's own processes to end, and kill those that will not. `display` is given while it answers."""
    servers = list(folder.glob("tmux-*/*"))
    for server in servers:
        for pane in _tmux(server, "list-panes", "-a", "-F", "#{?pane_dead,,#{pane_pid}}").split():
            note_launch(folder, int(pane))
    everyone = _everyone()
    sessions = _launched_sessions(folder, everyone)
    own = _with_offspring(everyone, lambda each: each.session in sessions)
    guests = {each.pid for each in everyone if each not in own and each.carries(folder) and not each.is_lattices}
    if display and guests:
        guests &= _window_owners(folder, display)
        own |= _with_offspring(everyone, lambda each: each.pid in guests)
    for server in servers:
        _tmux(server, "kill-server")
    _signal(own, signal.SIGTERM, patience)
    known = {(each.pid, each.born) for each in own}
    sessions |= _launched_sessions(folder, everyone := _everyone())
    left = _with_offspring(everyone, lambda each: each.session in sessions or (each.pid, each.born) in known)
    _signal(left, signal.SIGKILL, patience)


def _about(pid: int, file: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{file}", "rb") as opened:
            return opened.read()
    except OSError:
        return b""


def _everyone() -> list[_Process]:
    """But for a keeper's servers, which it stops itself, and last."""
    read = (_Process.read(int(name)) for name in os.listdir("/proc") if name.isdecimal())
    return [each for each in read if each and not each.parent == each.session == os.getpid()]


def _launched_sessions(folder: Path, everyone: list[_Process]) -> set[int]:
    """A session's number can be given out again, so its leader must be the same or a member carry the variables."""
    try:
        noted = set((folder / _LAUNCHED).read_text().split())
    except OSError:
        return set()
    numbers = {each.partition(":")[0] for each in noted}
    members = (each for each in everyone if str(each.session) in numbers)
    return {each.session for each in members if f"{each.pid}:{each.born}" in noted or each.carries(folder)}


def _with_offspring(everyone: list[_Process], is_own: Callable[[_Process], bool]) -> set[_Process]:
    own: set[_Process] = set()
    found = set(filter(is_own, everyone))
    while parents := {each.pid for each in found if not each.is_lattices}:
        own |= {each for each in found if each.pid in parents}
        found = {each for each in everyone if each.parent in parents} - own
    return own


def _window_owners(folder: Path, display: str) -> set[int]:
    import xcffib
    from xcffib import xproto

    owners: set[int] = set()

    def ask() -> None:
        with contextlib.suppress(xcffib.XcffibException):
            connection = xcffib.connect(display)
            core = xproto.xprotoExtension(connection)

            def numbers(window: int, name: str) -> list[int]:
                atom = core.InternAtom(False, len(name), name).reply().atom
                asked = core.GetProperty(False, window, atom, xproto.GetPropertyType.Any, 0, 10_000)
                return list(asked.reply().value.to_atoms())

            for window in numbers(connection.get_setup().roots[0].root, "_NET_CLIENT_LIST"):
                with contextlib.suppress(xcffib.Error):  # it has just closed
                    owners.update(numbers(window, "_NET_WM_PID"))

    os.environ["XAUTHORITY"] = str(folder / "Xauthority")
    # An app that hangs may have grabbed the server.
    (asking := threading.Thread(target=ask, daemon=True)).start()
    asking.join(_PATIENCE)
    return owners.copy()


def _tmux(server: Path, *words: str) -> bytes:
    with contextlib.suppress(subprocess.TimeoutExpired):
        if tmux := shutil.which("tmux"):
            return subprocess.run([tmux, "-S", server, *words], capture_output=True, timeout=3, check=False).stdout
    return b""


def _signal(processes: set[_Process], ending: signal.Signals, patience: float) -> None:
    with contextlib.ExitStack() as closing:
        signalled = []
        for each in processes:
            with contextlib.suppress(OSError):
                closing.callback(os.close, handle := os.pidfd_open(each.pid))
                if (now := _Process.read(each.pid)) and now.born == each.born:
                    signal.pidfd_send_signal(handle, ending)
                    signalled.append(handle)
        deadline = time.monotonic() + patience
        for handle in signalled:
            (ended := select.poll()).register(handle, select.POLLIN)
            ended.poll(1000 * max(0, deadline - time.monotonic()))
