"""The programs that Lattices uses, and the command that installs each."""

import os
import shutil
from typing import NamedTuple

from lattices.core.link.errors import LatticesError


class Package(NamedTuple):
    apt: str
    dnf: str
    pacman: str


PACKAGES = {
    "tmux": Package("tmux", "tmux", "tmux"),
    "git": Package("git", "git", "git"),
    "ssh": Package("openssh-client", "openssh-clients", "openssh"),
    "xterm": Package("xterm", "xterm", "xterm"),
    "Xvfb": Package("xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb"),
    "openbox": Package("openbox", "openbox", "openbox"),
    "dbus-daemon": Package("dbus", "dbus-daemon", "dbus"),
    "ffmpeg": Package("ffmpeg", "ffmpeg", "ffmpeg"),
    "x0vncserver": Package("tigervnc-scraping-server", "tigervnc-server-minimal", "tigervnc"),
    "vncviewer": Package("tigervnc-viewer", "tigervnc", "tigervnc"),
    "xdg-open": Package("xdg-utils", "xdg-utils", "xdg-utils"),
    "tesseract": Package("tesseract-ocr", "tesseract", "tesseract-data-eng"),
    "at-spi2-core": Package("at-spi2-core", "at-spi2-core", "at-spi2-core"),
    "chromium": Package("chromium", "chromium", "chromium"),
    "gnome-shell": Package("gnome-shell", "gnome-shell", "gnome-shell"),
    "gsettings": Package("libglib2.0-bin", "glib2", "glib2"),
    "espeak-ng": Package("espeak-ng", "espeak-ng", "espeak-ng"),
    "pacat": Package("pulseaudio-utils", "pulseaudio-utils", "libpulse"),
    "parec": Package("pulseaudio-utils", "pulseaudio-utils", "libpulse"),
    "pactl": Package("pulseaudio-utils", "pulseaudio-utils", "libpulse"),
    "Xwayland": Package("xwayland", "xorg-x11-server-Xwayland", "xorg-xwayland"),
    "Qt's X11 support": Package(
        "libegl1 libgl1 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1"
        " libxcb-shape0",
        "mesa-libEGL libxkbcommon-x11 xcb-util-cursor xcb-util-wm xcb-util-keysyms",
        "libglvnd libxkbcommon-x11 xcb-util-cursor xcb-util-wm xcb-util-keysyms",
    ),
    "libxcb": Package("libxcb1", "libxcb", "libxcb"),
}
_INSTALL = {"apt": "apt-get install", "dnf": "dnf install", "pacman": "pacman -S"}
_SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin"


def install_commands(*programs: str) -> dict[str, str]:
    """The command for each package manager."""
    sudo = "sudo " if os.geteuid() else ""
    return {
        manager: f"{sudo}{command} {' '.join(getattr(PACKAGES[program], manager) for program in programs)}"
        for manager, command in _INSTALL.items()
    }


def install_command(*programs: str) -> str:
    """The command for this machine's package manager, or all of them when it has none that is known."""
    commands = install_commands(*programs)
    for manager, command in commands.items():
        if shutil.which(_INSTALL[manager].split()[0], path=_SYSTEM_PATH):
            return command
    return ", or ".join(commands.values())


def missing(*programs: str) -> LatticesError:
    message = f"{' and '.join(programs)} {'is' if len(programs) == 1 else 'are'} not installed."
    return LatticesError("missing_program", message, f"Run: {install_command(*programs)}")
