"""What a client says about itself in its first message."""

import os

from lattices import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: The variables that place a process in a graphical session.
SEAT_VARIABLES = (
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "SWAYSOCK",
    "HYPRLAND_INSTANCE_SIGNATURE",
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "XDG_CURRENT_DESKTOP",
    "XDG_SESSION_TYPE",
)
_SENT_VARIABLES = (*SEAT_VARIABLES, "TMUX_TMPDIR", "LATTICES_DESKTOP", "PULSE_SERVER", "SSH_AUTH_SOCK")
#: Names the machine that the CLI, the SDK and the MCP server call. LOCAL is this one.
HOST_VARIABLE, LOCAL = "ACTION_REMOTE_HOST", "local"

# A harness's mark in the environment: its name, and the variable that tells its sessions apart.
_HARNESSES = {
    "CLAUDECODE": ("claude", "CLAUDE_CODE_SESSION_ID"),
    "CODEX_THREAD_ID": ("codex", "CODEX_THREAD_ID"),
    "CODEX_SANDBOX": ("codex", ""),
    "GEMINI_CLI": ("gemini", ""),
    "CURSOR_AGENT": ("cursor", ""),
}


def _installed_at() -> int:
    """By this folder, since uv links the files from its cache, with the time at which it first saw them."""
    try:
        return int(os.stat(os.path.dirname(__file__)).st_mtime)
    except FileNotFoundError:
        return 0


#: The version and when it was installed, so that a reinstall of one version counts as newer.
BUILD = [*map(int, __version__.split(".")), _installed_at()]


def reinstalled() -> bool:
    """Whether the files on disk are no longer those that this process started from."""
    return _installed_at() != BUILD[-1]


def supersedes(build: list[int]) -> bool:
    """Whether a caller's build is newer than this process's or, though older, was installed in its place."""
    return build > BUILD or (build[-1:] != BUILD[-1:] and build[-1:] == [_installed_at()])


def agent_in_environment() -> str | None:
    """The agent that this process acts for, or None when it is the person's."""
    if named := os.environ.get("LATTICES_AGENT"):
        return named
    for mark, (harness, session_variable) in _HARNESSES.items():
        if os.environ.get(mark):
            session = os.environ.get(session_variable)
            return f"{harness}:{session}" if session else harness
    return None


def working_folder() -> str | None:
    try:
        return os.getcwdb().decode()
    except (FileNotFoundError, UnicodeDecodeError):
        return None


def _is_sent(name: str) -> bool:
    return name in _SENT_VARIABLES or name.startswith(("ACTION_BROWSER_", "ACTION_CHROME_COMPANION_"))


def chosen_host(host: str | None = None) -> str | None:
    """The other machine that is meant, if one is. An empty name is kept, so that it fails rather than run here."""
    host = (os.environ.get(HOST_VARIABLE) or None) if host is None else host or " "
    return None if host == LOCAL else host


def greeting(surface: str, agent: str | None = None, host: str | None = None) -> "dict[str, Any]":
    """The parameters of `daemon.hello`."""
    return {
        "build": BUILD,
        "surface": surface,
        "agent": agent or agent_in_environment(),
        "host": host,
        "cwd": working_folder(),
        "env": {name: value for name, value in os.environ.items() if value and _is_sent(name)},
    }


def greeting_without_build(surface: str) -> "dict[str, Any]":
    """For a client that starts no daemon. It names no build, so that an older daemon does not make way for it."""
    return greeting(surface) | {"build": []}
