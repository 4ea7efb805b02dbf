"""The backends, and which of them a session needs."""

import contextlib
import functools
import importlib
import socket
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from lattices.core.api import LatticesError
from lattices.core.host import xdg

_PACKAGES = ("x11", "sway", "hyprland", "gnome", "kde")
_CREDENTIALS = struct.Struct("3i")

#: The rows of the support table.
ABILITIES = {
    "list": "List windows and displays",
    "events": "Window events",
    "place": "Place, move and undo",
    "spaces": "Spaces",
    "focus": "Focus",
    "pick": "Pick a window by a click",
    "screenshot": "Screenshots",
    "covered": "A covered window's own pixels",
    "record": "Recording",
    "elements": "Accessibility trees and actions",
    "pointer": "Pointer",
    "keyboard": "Keys and any text",
    "clipboard": "Clipboard",
    "shortcuts": "Mouse shortcuts",
    "hotkeys": "Hotkeys",
}
_OF_WINDOWS = ("list", "place", "spaces", "focus", "pick")


@dataclass(frozen=True)
class Backend:
    """What a backend's package says of itself, as `BACKEND`. Each part is a module with `connect(seat)`."""

    title: str
    #: Words, in lower case, by which its compositor's process or XDG_CURRENT_DESKTOP is known.
    marks: tuple[str, ...]
    #: The versions that the tests have run on.
    tested: str
    #: Abilities that work with a proviso.
    limits: Mapping[str, str] = field(default_factory=dict)
    #: Abilities that it does not have, and why.
    lacks: Mapping[str, str] = field(default_factory=dict)
    #: Parts that are not in its own package, such as `{"camera": "wayland.camera"}`.
    borrows: Mapping[str, str] = field(default_factory=dict)
    #: Whether it puts files in the user's folders. Its `setup` module then has `prepare(seat)` and `remove(env)`.
    installs: bool = False

    @property
    def window_abilities(self) -> frozenset[str]:
        return frozenset(_OF_WINDOWS) - self.lacks.keys()


@functools.cache
def known() -> dict[str, Backend]:
    return {name: importlib.import_module(f"{__package__}.{name}").BACKEND for name in _PACKAGES}


def backend_for(env: Mapping[str, str]) -> Backend:
    return known()[_choose(env)]


def part_for(env: Mapping[str, str], part: str) -> ModuleType:
    name = _choose(env)
    return importlib.import_module(f"{__package__}.{known()[name].borrows.get(part, f'{name}.{part}')}")


def wayland_socket(env: Mapping[str, str]) -> Path:
    return xdg.runtime_folder(env) / env["WAYLAND_DISPLAY"]


def listener_of(path: Path) -> int | None:
    """The process that listens on a socket: 0 when it is outside this container, None when nobody does."""
    with socket.socket(socket.AF_UNIX) as probe:
        try:
            probe.settimeout(1)
            probe.connect(str(path))
        except OSError:
            return None
        return int(_CREDENTIALS.unpack(probe.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size))[0])


def compositor_of(env: Mapping[str, str]) -> int:
    """The process id of a session's compositor."""
    pid = listener_of(wayland_socket(env))
    if pid is None:
        hint = "Check WAYLAND_DISPLAY, or open a hidden desktop with desktop.open."
        raise LatticesError("no_desktop", f"No Wayland compositor answers at {wayland_socket(env)}.", hint)
    return pid


def gone() -> LatticesError:
    return LatticesError("no_desktop", "The compositor has ended.", "Call again once it is running.")


def name_of(pid: int | None) -> str:
    """A process's name, which the kernel cuts at 15 bytes, even within a letter. Empty once it has ended."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/comm").read_text(errors="replace").strip()
    return ""


def _choose(env: Mapping[str, str]) -> str:
    if not env.get("WAYLAND_DISPLAY"):
        return "x11"
    # The process is asked first: a compositor started from a console or inside another inherits the wrong variables.
    process = name_of(compositor_of(env))
    for clue in (process, env.get("XDG_CURRENT_DESKTOP", "")):
        for name, backend in known().items():
            if any(mark in clue.lower() for mark in backend.marks):
                return name
    raise LatticesError(
        "unsupported",
        f"This desktop cannot be driven: there is no backend for {process or 'its Wayland compositor'}.",
        f"Use one of {', '.join(each.title for each in known().values())}, or a hidden desktop from desktop.open.",
    )
