"""The user's processes, from /proc. psutil knows no foreground process group, and forgets new terminals."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

_PSEUDO_TERMINALS = range(136, 144)
_LONGEST_ARGS = 2000
_SHELLS = {"bash", "zsh", "fish", "sh", "dash", "ksh", "tcsh", "nu"}


def _text(pid: int, file: str, most: int) -> str:
    try:
        with open(f"/proc/{pid}/{file}", "rb") as opened:
            return opened.read(most).decode(errors="replace")
    except OSError:
        return ""


def _stat(pid: int) -> str:
    """Three system calls, where `open` makes seven: this is done for every process."""
    try:
        descriptor = os.open(f"/proc/{pid}/stat", os.O_RDONLY)
        try:
            return os.read(descriptor, 1000).decode(errors="replace")
        finally:
            os.close(descriptor)
    except OSError:
        return ""


@dataclass
class Process:
    pid: int
    ppid: int
    name: str
    group: int
    #: The process group that has its terminal's keyboard.
    foreground: int
    tty: str | None
    suspended: bool

    @classmethod
    def read(cls, pid: int) -> "Process | None":
        name, _, rest = _stat(pid).partition("(")[2].rpartition(")")
        if not rest:
            return None
        state, ppid, group, _, device, foreground, _ = rest.split(maxsplit=6)
        major, minor = os.major(int(device) & 0xFFFFFFFF), os.minor(int(device) & 0xFFFFFFFF)
        tty = f"/dev/pts/{minor}" if major in _PSEUDO_TERMINALS else f"/dev/tty{minor}" if major == 4 else None
        return None if state == "Z" else cls(pid, int(ppid), name, int(group), int(foreground), tty, state == "T")

    @cached_property
    def argv(self) -> list[str]:
        return _text(self.pid, "cmdline", _LONGEST_ARGS).rstrip("\0").split("\0")

    @property
    def command(self) -> str:
        """Its program's name. Node calls its main thread something else, and /proc cuts names mid-letter."""
        program = os.path.basename(self.argv[0].split(" ")[0]).lstrip("-")
        return program if self.name == "MainThread" or program.startswith(self.name.rstrip("\ufffd")) else self.name

    @property
    def is_shell(self) -> bool:
        """One of the usual ones, or the one that its `SHELL` names, as tmux sets it for a pane."""
        return self.name in _SHELLS or self.name == os.path.basename(self.variable("SHELL") or "")

    @property
    def cwd(self) -> str | None:
        with contextlib.suppress(OSError):
            return os.readlink(os.fsencode(f"/proc/{self.pid}/cwd")).decode(errors="replace")
        return None

    def children(self) -> "list[Process]":
        pids = _text(self.pid, f"task/{self.pid}/children", 1 << 16).split()
        return [child for pid in pids if (child := Process.read(int(pid)))]

    def variable(self, name: str) -> str:
        return f"\0{_text(self.pid, 'environ', 1 << 20)}".partition(f"\0{name}=")[2].partition("\0")[0]


def lineage(pid: int | None) -> Iterator[Process]:
    """A process, its parent, and so on, without reading the whole table."""
    while pid and (process := Process.read(pid)):
        yield process
        pid = process.ppid


class ProcessTable:
    """A snapshot. Reading it takes a few milliseconds a hundred processes, so make it in a thread."""

    def __init__(self) -> None:
        self.by_pid = {each.pid: each for pid in _own_pids() if (each := Process.read(pid))}
        self._children: dict[int, list[Process]] = {}
        for process in self.by_pid.values():
            self._children.setdefault(process.ppid, []).append(process)

    def descendants(self, pid: int) -> Iterator[Process]:
        """Depth first, each parent before its children."""
        due = self._children.get(pid, [])[::-1]
        while due:
            yield (process := due.pop())
            due += self._children.get(process.pid, [])[::-1]

    def lineage(self, pid: int) -> Iterator[Process]:
        """A process, its parent, and so on."""
        while process := self.by_pid.get(pid):
            yield process
            pid = process.ppid


def _own_pids() -> Iterator[int]:
    user = os.getuid()
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if os.stat(f"/proc/{name}").st_uid == user:
                yield int(name)
