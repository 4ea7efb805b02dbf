"""Running the programs that make up a hidden desktop."""

import contextlib
import ctypes
import select
import shutil
import signal
import socket
import subprocess
from collections.abc import Sequence
from pathlib import Path

from lattices.core.desktop.hidden import reservation

_PATIENCE = 20
_PR_SET_PDEATHSIG = 1
_HERE = Path(__file__).parent


def start(
    argv: Sequence[str], env: dict[str, str], sockets: list[socket.socket], log: Path, cleanup: contextlib.ExitStack
) -> tuple[int, str]:
    """Start a program that prints a line when it is ready, and that ends when this process does."""
    prctl = ctypes.CDLL(None).prctl

    def prepare() -> None:
        prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
        reservation.hand_over(sockets)

    with log.open("w") as errors:
        process = subprocess.Popen(
            (*reservation.ACTIVATING, str(len(sockets)), *argv) if sockets else argv,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            close_fds=False,
            preexec_fn=prepare,
        )
    for each in sockets:
        each.close()
    cleanup.callback(process.wait)
    cleanup.callback(process.terminate)
    assert process.stdout
    line = process.stdout.readline() if select.select([process.stdout], [], [], _PATIENCE)[0] else ""
    if not line:
        raise OSError(f"{argv[0]} did not start: {' '.join(log.read_text(errors='replace')[-300:].split())}")
    return process.pid, line.strip()


def configure_openbox(folder: Path) -> Path:
    shutil.copytree(_HERE / "theme", folder / "theme", dirs_exist_ok=True)
    config = folder / "openbox.xml"
    config.write_text((_HERE / "openbox.xml").read_text().replace("THEME", str(folder / "theme")))
    return config
