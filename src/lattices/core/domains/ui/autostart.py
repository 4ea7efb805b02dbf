"""The files that start the tray at login: a systemd user unit, or an XDG autostart entry."""

import importlib.metadata
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from lattices.core.host import programs, xdg
from lattices.core.host.files import write_atomically
from lattices.core.link import home

Via = Literal["systemd", "xdg"]

_SESSION = "graphical-session.target"
_UNIT = """\
[Unit]
Description=Lattices tray, pins and hotkeys
PartOf={session}
After={session}

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart={command}
# The daemon, and the terminals and apps that it has opened, outlive the session's end.
KillMode=process

[Install]
WantedBy={session}
"""
_ENTRY = """\
[Desktop Entry]
Type=Application
Name=Lattices
Comment=Tray, pins and hotkeys
Exec={command}
Terminal=false
"""


def command() -> list[str]:
    """With whole paths, since a session's PATH often lacks the folder that Lattices was installed to."""
    script = next(each for each in importlib.metadata.files("lattices-workspace") or () if each.name == "lattices")
    moved = ["/usr/bin/env", f"LATTICES_HOME={home.path()}"] if os.environ.get("LATTICES_HOME") else []
    return [*moved, os.path.normpath(str(script.locate())), "ui", "start"]


def _files(env: Mapping[str, str]) -> dict[Via, list[Path]]:
    """The last of each is the one that makes it start."""
    config = xdg.config_folder(env)
    units = config / "systemd/user"
    return {
        "systemd": [units / "lattices.service", units / f"{_SESSION}.wants/lattices.service"],
        "xdg": [config / "autostart/lattices.desktop"],
    }


def installed(env: Mapping[str, str]) -> tuple[Via, Path] | None:
    """Desktops' own settings switch an entry off by adding a line to it."""
    for via, paths in _files(env).items():
        off = rb"(?m)^(Hidden=true|X-GNOME-Autostart-enabled=false)"
        if paths[-1].exists() and not re.search(off, paths[-1].read_bytes()):
            return via, paths[0]
    return None


async def suitable(env: Mapping[str, str]) -> Via:
    """A unit starts only in a session that tells systemd of itself."""
    systemctl = programs.which("systemctl", env)
    active = systemctl and not (await programs.run([systemctl, "--user", "is-active", _SESSION], env)).code
    return "systemd" if active else "xdg"


def install(env: Mapping[str, str], via: Via) -> None:
    remove(env)
    first, *links = _files(env)[via]
    for path in (first, *links):
        path.parent.mkdir(parents=True, exist_ok=True)
    line = " ".join(map(_for_systemd if via == "systemd" else _for_xdg, command()))
    text = (_UNIT if via == "systemd" else _ENTRY).format(command=line, session=_SESSION)
    write_atomically(first, text.encode(), mode=0o644)
    for link in links:
        link.symlink_to(first)


def remove(env: Mapping[str, str]) -> list[Path]:
    """Take back whatever `install` wrote, and say what that was. It needs no daemon."""
    found = [path for paths in _files(env).values() for path in paths if os.path.lexists(path)]
    for path in found:
        path.unlink()
    return found


def _for_systemd(word: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", word).replace("\n", r"\n")
    return '"' + re.sub("[%$]", r"\g<0>\g<0>", escaped) + '"'


def _for_xdg(word: str) -> str:
    """Quoted for the command line, and that again for the file."""
    quoted = word if re.fullmatch(r"[\w/=.-]+", word) else '"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"'
    return quoted.replace("\\", "\\\\").replace("\n", r"\n").replace("%", "%%")
