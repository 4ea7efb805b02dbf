"""The user's own terminal emulator."""

import shlex
from pathlib import Path

from lattices.core.api import LatticesError
from lattices.core.host import packages, programs
from lattices.core.host.programs import Environment
from lattices.core.host.settings import Setting

TERMINAL = Setting[str](
    "terminal",
    str,
    "",
    "The terminal emulator and its flags. When empty: $TERMINAL, else the desktop's default, else the first installed.",
)

# What comes between an emulator and the command that it is to run, in the order in which they are tried.
_RUN_FLAGS = {
    "xdg-terminal-exec": [],
    "x-terminal-emulator": ["-e"],
    "ghostty": ["-e"],
    "kitty": [],
    "alacritty": ["-e"],
    "wezterm": ["start", "--"],
    "foot": [],
    "ptyxis": ["--new-window", "--"],
    "kgx": ["--"],
    "gnome-terminal": ["--"],
    # Its default title ignores the one that a program sets.
    "konsole": ["-p", "LocalTabTitleFormat=%w", "-e"],
    "xfce4-terminal": ["-x"],
    "mate-terminal": ["-x"],
    "terminator": ["-x"],
    "urxvt": ["-e"],
    "st": ["-e"],
    "xterm": ["-e"],
}
_OF_DESKTOP = {
    "GNOME": ("ptyxis", "kgx", "gnome-terminal"),
    "KDE": ("konsole",),
    "sway": ("foot",),
    "Hyprland": ("kitty",),
    "XFCE": ("xfce4-terminal",),
    "MATE": ("mate-terminal",),
}


def emulator(setting: str, env: Environment) -> list[str]:
    """The start of a command line that runs the rest in a new terminal window."""
    chosen = setting or env.get("TERMINAL", "")
    try:
        words = shlex.split(chosen)
    except ValueError:
        words = [chosen]
    if setting and not (words and programs.which(words[0], env)):
        hint = "Install it, or choose another: lattices settings set terminal NAME"
        raise LatticesError("missing_program", f"The terminal {setting!r} is not installed.", hint)
    if not (words and programs.which(words[0], env)):
        words = [_default(env)]
    # x-terminal-emulator is a link to another, which needs its own flags.
    names = Path(programs.which(words[0], env) or "").resolve().name, Path(words[0]).name
    flags = next((_RUN_FLAGS[name] for name in names if name in _RUN_FLAGS), ["-e"])
    return words if words[-1] in ("-e", "-x", "--") else words + flags


def _default(env: Environment) -> str:
    native = [
        name for desktop in env.get("XDG_CURRENT_DESKTOP", "").split(":") for name in _OF_DESKTOP.get(desktop, ())
    ]
    for name in ("xdg-terminal-exec", *native, *_RUN_FLAGS):
        if (found := programs.which(name, env)) and _can_show(Path(found).resolve().name, env):
            return name
    raise packages.missing("xterm")


def _can_show(name: str, env: Environment) -> bool:
    """foot needs Wayland, and some need X11, which a Wayland session may be without."""
    if "WAYLAND_DISPLAY" not in env:
        return name != "foot"
    return "DISPLAY" in env or (not name.endswith(("xterm", "rxvt")) and name != "st")
