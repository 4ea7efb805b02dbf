"""Finding a Wayland session for a client that was given few of its variables, or none."""

import contextlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from lattices.core.desktop.backends import listener_of
from lattices.core.host import xdg
from lattices.core.link.hello import SEAT_VARIABLES


def any_session(env: Mapping[str, str]) -> dict[str, str]:
    """The variables that lead to the first compositor with a socket in the runtime folder."""
    for socket in _compositors(env):
        return {"WAYLAND_DISPLAY": socket.name, "XDG_RUNTIME_DIR": str(socket.parent)}
    return {}


def completed(env: Mapping[str, str]) -> dict[str, str]:
    """With what the session's own programs have besides. XWayland's DISPLAY leads to its compositor."""
    if env.get("WAYLAND_DISPLAY"):
        socket = xdg.runtime_folder(env) / env["WAYLAND_DISPLAY"]
        whole = {"XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"} <= env.keys()
        pid = None if whole else listener_of(socket)
        return (_of_session(socket, pid) if pid else {}) | dict(env)
    compositors, local = _compositors(env), re.fullmatch(r":(\d+)(\.\d+)?", env.get("DISPLAY", ""))
    # A compositor opens XWayland's socket itself, and hands it over.
    server = listener_of(Path(f"/tmp/.X11-unix/X{local[1]}")) if compositors and local else None
    for socket, pid in compositors.items():
        if pid and pid == server:
            return _of_session(socket, pid) | dict(env)
    return dict(env)


def _compositors(env: Mapping[str, str]) -> dict[Path, int]:
    sockets = sorted(each for each in xdg.runtime_folder(env).glob("wayland-*") if not each.suffix)
    return {socket: pid for socket in sockets if (pid := listener_of(socket)) is not None}


def _of_session(socket: Path, compositor: int) -> dict[str, str]:
    """As the session's oldest program has them. The compositor sets some only after it has started."""
    import psutil

    known = {"WAYLAND_DISPLAY": socket.name, "XDG_RUNTIME_DIR": str(socket.parent)}
    found = {"XDG_SESSION_TYPE": "wayland"}
    if (socket.parent / "bus").is_socket():
        found["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={socket.parent / 'bus'}"
    everyone = sorted(psutil.process_iter(["create_time", "uids"]), key=lambda each: each.info["create_time"] or 0)
    born = next((each.info["create_time"] for each in everyone if each.pid == compositor), 0)
    for process in everyone:
        if process.info["create_time"] >= born and process.info["uids"].real == os.getuid():
            with contextlib.suppress(psutil.Error, OSError):
                if known.items() <= (theirs := process.environ()).items() and "DBUS_SESSION_BUS_ADDRESS" in theirs:
                    return found | {name: theirs[name] for name in SEAT_VARIABLES if theirs.get(name)}
    return found | known
