"""A throwaway user for a test, the tour or a benchmark: its own home, daemon and tmux socket, and no display."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LATTICES = str(Path(sys.executable).with_name("lattices"))
_KEPT = ("PATH", "CI", "PYTEST_", "UV_", "PIP_", "SSL_", "HF_", "NODE_")


@contextlib.contextmanager
def sandbox():
    """Yields the Lattices home. Its parent is HOME. Both paths are short, since sockets live there."""
    user = Path(tempfile.mkdtemp(prefix="lat-", dir="/tmp"))
    home, outside = user / ".lattices", dict(os.environ)
    env = {name: value for name, value in outside.items() if name.startswith(_KEPT)}
    env |= dict.fromkeys(("HOME", "TMUX_TMPDIR", "XDG_RUNTIME_DIR"), str(user))
    env["TERMINAL"] = "xterm"  # the machine's default is whichever was installed last
    env["LATTICES_CUES"] = "0"  # what is drawn unasked is for tests/ui, and would lie over other tests' pictures
    env["XDG_CACHE_HOME"] = str(user / ".cache")  # Mesa looks for the home in passwd, not in HOME
    env["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={user}/system-bus"  # never the machine's own logind
    env |= {"LATTICES_HOME": str(home), "SHELL": "/bin/bash", "LANG": "C.UTF-8", "GSETTINGS_BACKEND": "keyfile"}
    os.environ.clear()
    os.environ.update(env)
    try:
        yield home
    finally:
        os.environ.clear()
        os.environ.update(outside)
        if (home / "run").is_dir():
            subprocess.run([LATTICES, "daemon", "stop", "--all"], env=env, stdout=subprocess.DEVNULL, check=True)
        for socket in user.glob("tmux-*/*"):
            subprocess.run(["tmux", "-S", socket, "kill-server"], capture_output=True, check=False)
        shutil.rmtree(user, ignore_errors=True)
